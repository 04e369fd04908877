/* The files in kernels/, which the build embeds. */
#ifndef LICHEN_OPENCL_SOURCES_H
#define LICHEN_OPENCL_SOURCES_H

extern const char lc_cl_common_source[];
extern const char lc_cl_gather_source[];
extern const char lc_cl_map_source[];
extern const char lc_cl_pack_source[];
extern const char lc_cl_product_source[];
extern const char lc_cl_product_blocks_source[];
extern const char lc_cl_product_tiles_source[];
extern const char lc_cl_reduce_source[];
extern const char lc_cl_resample_source[];
extern const char lc_cl_rows_source[];
extern const char lc_cl_window_source[];

/* For images. */
extern const char lc_cl_cooccurrence_source[];
extern const char lc_cl_lbp_source[];
extern const char lc_cl_rank_source[];
extern const char lc_cl_spectrum_source[];
extern const char lc_cl_deconvolution_source[];
extern const char lc_cl_stencil_source[];
extern const char lc_cl_stencil_moments_source[];
extern const char lc_cl_stencil_sums_source[];

#endif
