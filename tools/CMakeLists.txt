# Programs for working on lichen, which see its insides.

add_executable(operator_manual operator_manual.c dl4j_manual.c onnx_manual.c tflite_manual.c)
target_include_directories(operator_manual PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(operator_manual PRIVATE lichen_static)
