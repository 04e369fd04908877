package dev.lichen.spark;

import dev.lichen.Options;
import dev.lichen.Picture;
import dev.lichen.PictureRecipe;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.types.StructType;

/** A transformer's parameters at one call, and the schema that it was given. Tasks get a copy. */
final class Settings implements Serializable {
    private static final long serialVersionUID = 1;

    final StructType schema;
    final String[] inputCols;
    final String[] inputNames;
    final String[] outputCols;
    final String[] outputNames;
    final boolean outputVectors;
    final boolean keepBatchAxis;
    final int batchSize;
    final String handleInvalid;

    private final String device;
    private final boolean normalize;
    private final String dl4jVersion;
    private final String picturePreset;
    private final int[] pictureSize;
    private final double pictureScale;
    private final double[] pictureMean;
    private final double[] pictureDeviation;
    private final String pictureChannels;
    private final String pictureLayout;

    Settings(LichenTransformer stage, StructType schema) {
        this.schema = schema;
        inputCols = stage.getInputCols().clone();
        inputNames = stage.getInputNames().clone();
        outputCols = stage.getOutputCols().clone();
        outputNames = stage.getOutputNames().clone();
        outputVectors = stage.getOutputVectors();
        keepBatchAxis = stage.getKeepBatchAxis();
        batchSize = stage.getBatchSize();
        handleInvalid = stage.getHandleInvalid();
        device = stage.getDevice();
        normalize = stage.getNormalize();
        dl4jVersion = stage.getDl4jVersion();
        picturePreset = stage.getPicturePreset();
        pictureSize = stage.getPictureSize().clone();
        pictureScale = stage.getPictureScale();
        pictureMean = stage.getPictureMean().clone();
        pictureDeviation = stage.getPictureDeviation().clone();
        pictureChannels = stage.getPictureChannels();
        pictureLayout = stage.getPictureLayout();
    }

    Options options(int threads) {
        Options options = new Options().threads(threads).device(device).normalize(normalize);
        return dl4jVersion.isEmpty() ? options : options.dl4jVersion(dl4jVersion);
    }

    /** Equal for equal {@link #options}. */
    List<Object> optionsKey(int threads) {
        return Arrays.asList(threads, device, normalize, dl4jVersion);
    }

    PictureRecipe pictureRecipe() {
        PictureRecipe recipe = preset();
        if (pictureSize.length > 0) {
            recipe.size(pictureSize[0], pictureSize[1]);
        }
        if (pictureScale != 0) {
            recipe.scale(pictureScale);
        }
        if (pictureMean.length > 0) {
            recipe.mean(pictureMean);
        }
        if (pictureDeviation.length > 0) {
            recipe.deviation(pictureDeviation);
        }
        if (!pictureChannels.equals("auto")) {
            recipe.channels(Picture.Channels.valueOf(pictureChannels.toUpperCase(Locale.ROOT)));
        }
        if (!pictureLayout.equals("auto")) {
            recipe.layout(PictureRecipe.Layout.valueOf(pictureLayout.toUpperCase(Locale.ROOT)));
        }
        return recipe;
    }

    private PictureRecipe preset() {
        switch (picturePreset) {
            case "imagenet":
                return PictureRecipe.imagenet();
            case "dl4j":
                return PictureRecipe.dl4j();
            default:
                return PictureRecipe.plain();
        }
    }
}
