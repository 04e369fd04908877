package dev.lichen.spark;

import static dev.lichen.spark.LocalSpark.ROOT;
import static dev.lichen.spark.LocalSpark.TESTS;
import static dev.lichen.spark.LocalSpark.assertFails;
import static dev.lichen.spark.LocalSpark.column;
import static dev.lichen.spark.LocalSpark.model;
import static dev.lichen.spark.LocalSpark.stage;
import static dev.lichen.spark.LocalSpark.table;
import static dev.lichen.spark.LocalSpark.text;
import static dev.lichen.spark.LocalSpark.values;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.lichen.Tensor;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.apache.spark.ml.image.ImageSchema;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnsTest {
    private static final StructType VECTORS = new StructType().add("x", SQLDataTypes.VectorType());

    @Test
    void digitsAgreeWithTheirTrainer() throws IOException {
        float[] pixels = readDigits("input.npy");
        float[] expected = readDigits("expected.npy");
        Object[] images = new Object[pixels.length / 64];
        Arrays.setAll(images, i -> Arrays.copyOfRange(pixels, 64 * i, 64 * (i + 1)));
        List<Object> scores = values(stage(ROOT.resolve("examples/digits/digits.onnx").toString())
                                         .setOutputVectors(true)
                                         .transform(column("array<float>", images)),
            "y");
        assertEquals(expected.length, 10 * scores.size());
        for (int i = 0; i < expected.length; i++) {
            assertEquals(expected[i], ((Vector) scores.get(i / 10)).apply(i % 10), 1e-5);
        }
    }

    @Test
    void vectorsMayBeDenseSparseOrNull() {
        Vector sparse = Vectors.sparse(2, new int[] {1}, new double[] {3});
        Dataset<Row> rows = column(VECTORS, Vectors.dense(1, 2), null, sparse);
        assertEquals("[[12.0, 26.0], null, [10.0, 29.0]]",
            text(stage(model("affine")).transform(rows), "y"));
    }

    @Test
    void anyNumbersFeedFloats() {
        for (String array : Arrays.asList("array(1D, 2D)", "array(1L, 2L)", "array(1.0, 2.0)")) {
            Dataset<Row> scored = stage(model("negate")).transform(table("x", array));
            assertEquals("[[-1.0, -2.0]]", text(scored, "y"));
        }
    }

    @Test
    void aDeeplearning4jModelAgreesWithDeeplearning4j() throws IOException {
        Path fixtures = ROOT.resolve("tests/dl4j/fixtures/1.0.0-beta7");
        Map<String, Tensor> saved;
        try (InputStream stream = Files.newInputStream(fixtures.resolve("dense.npz"))) {
            saved = Tensor.readAll(stream);
        }
        Object row = Arrays.copyOf(saved.get("input0").floats(), 5);
        LichenTransformer stage = stage(fixtures.resolve("dense.zip").toString());
        Dataset<Row> scored = stage.setOutputVectors(true).transform(column("array<float>", row));
        assertArrayEquals(Arrays.copyOf(saved.get("output0").doubles(), 3),
            ((Vector) values(scored, "y").get(0)).toArray(), 1e-6);
    }

    @Test
    void aQuantisedModelTakesRealNumbersOrLevels() {
        LichenTransformer stage = stage(TESTS.resolve("models/quantised.tflite").toString());
        assertEquals(
            "[[1.5, -32.0]]", text(stage.transform(table("x", "array(1.4D, -900D)")), "y"));
        assertEquals("[[1.5, -5.0]]", text(stage.transform(table("x", "array(13, 0)")), "y"));
    }

    @Test
    void aPictureMayBeFlattened() {
        Dataset<Row> images = column(new StructType().add("x", ImageSchema.columnSchema()),
            RowFactory.create("", 2, 1, 1, 0, new byte[] {3, 6}));
        LichenTransformer stage = stage(model("negate")).setPictureScale(1).setPictureMean(1);
        assertFails(
            "set the size", () -> stage.setPictureSize(5, 5).transformSchema(images.schema()));
        assertEquals("[[-2.0, -5.0]]", text(stage.setPictureSize(1, 2).transform(images), "y"));
    }

    @Test
    void nestedArraysMayLeaveOutAxesOfOne() {
        LichenTransformer stage = stage(model("picture")).setHandleInvalid("keep");
        Dataset<Row> rows = table("x",
            "array(array(1, 2), array(3, 4), array(5, 6)), array(array(1, 2), array(3), array(5, "
                + "6)),"
                + "array(array(1, 2, 3), array(4, 5, 6)), array(array(1, 2), null, array(5, 6))");
        assertEquals("[[[[1.0, 2.0]], [[3.0, 4.0]], [[5.0, 6.0]]], null, null, null]",
            text(stage.transform(rows), "y"));
    }

    @Test
    void inputsAndOutputsGoByName() {
        Dataset<Row> scored = new LichenTransformer()
                                  .setModel(model("difference"))
                                  .setInputCols("SMALL", "large")
                                  .setInputNames("b", "a")
                                  .setOutputCols("sum", "inner")
                                  .setOutputNames("total", "opposite")
                                  .transform(table("large, small", "(array(5, 7), array(1, 2))"));
        assertEquals("[9.0]", text(scored, "sum"));
        assertEquals("[[-4.0, -5.0]]", text(scored, "inner"));
    }

    @Test
    void stringsGoInAndLabelsAndMapsComeOut() {
        Dataset<Row> words = table("x", "'лишайник', 'fern', 'moss'");
        assertEquals("[[2], [-1], [1]]", text(stage(model("words")).transform(words), "y"));

        Dataset<Row> scored = stage(model("classifier"))
                                  .setOutputCols("label", "chances")
                                  .transform(table("x", "array(3, 1), array(2, 4)"));
        assertEquals("[left, right]", text(scored, "label"));
        assertEquals("[1.0, 4.0]", text(scored.selectExpr("chances['right'] as y"), "y"));
    }

    @Test
    void picturesMayBeEncodedOrInTheImageSchema() throws IOException {
        BufferedImage colour = new BufferedImage(2, 1, BufferedImage.TYPE_INT_RGB);
        colour.setRGB(0, 0, 2, 1, new int[] {0x010203, 0x040506}, 0, 2);
        BufferedImage grey = new BufferedImage(2, 1, BufferedImage.TYPE_BYTE_GRAY);
        grey.getRaster().setSamples(0, 0, 2, 1, 0, new int[] {50, 100});
        byte[] jpeg = encode(new BufferedImage(64, 64, BufferedImage.TYPE_INT_RGB), "jpeg");
        LichenTransformer stage = stage(model("picture")).setPictureScale(1);
        stage.setHandleInvalid("keep");
        String planes = "[[[1.0, 4.0]], [[2.0, 5.0]], [[3.0, 6.0]]]";

        Dataset<Row> files = column("binary", encode(colour, "png"), encode(grey, "png"),
            new byte[] {1, 2}, Arrays.copyOf(jpeg, jpeg.length - 20));
        assertEquals(
            "[" + planes + ", [[[50.0, 100.0]], [[50.0, 100.0]], [[50.0, 100.0]]], null, null]",
            text(stage.transform(files), "y"));

        Dataset<Row> images = column(new StructType().add("x", ImageSchema.columnSchema()),
            RowFactory.create("good", 1, 2, 3, 16, new byte[] {3, 2, 1, 6, 5, 4}),
            RowFactory.create("bad", -1, -1, -1, -1, new byte[0]));
        assertEquals("[" + planes + ", null]", text(stage.transform(images), "y"));
        assertEquals("[[[[3.0, 6.0]], [[2.0, 5.0]], [[1.0, 4.0]]], null]",
            text(stage.setPictureChannels("bgr").setPictureLayout("nchw").transform(images), "y"));
    }

    @Test
    void otherColumnsKeepTheirNamesAndMetadata() {
        Metadata note = new MetadataBuilder().putString("unit", "metre").build();
        Dataset<Row> rows = table("x, `a.b`", "(array(1, 2), date'1500-02-03')");
        rows = rows.withMetadata("x", note);
        LichenTransformer stage = stage(model("negate"));
        Dataset<Row> scored = stage.transform(rows);
        assertEquals(stage.transformSchema(rows.schema()), scored.schema());
        assertEquals(note, scored.schema().apply("x").metadata());
        assertEquals(values(rows, "a.b"), values(scored, "a.b"));
    }

    @Test
    void arraysOfFloatsPassThroughUnchanged(@TempDir Path folder) {
        String path = folder.resolve("rows").toString();
        String written = "(array(1F, 2F), array(array(3D), null)), (array(4F, null), array()), "
            + "(null, null), (array(5F, 6F), array(array(null, 7D)))";
        table("x, other", written).coalesce(1).write().parquet(path);
        String schema = "x array<float>, other array<array<double>>";
        Dataset<Row> rows = LocalSpark.SPARK.read().schema(schema).parquet(path);
        LichenTransformer stage = stage(model("negate"));
        assertFails("its element 1 is null", () -> stage.transform(rows).collectAsList());
        Dataset<Row> scored = stage.setHandleInvalid("keep").transform(rows);
        assertEquals(stage.transformSchema(rows.schema()), scored.schema());
        assertEquals("[[-1.0, -2.0], null, null, [-5.0, -6.0]]", text(scored, "y"));
        assertEquals(values(rows, "x"), values(scored, "x"));
        assertEquals(values(rows, "other"), values(scored, "other"));
    }

    @Test
    void nestedArraysOfDoublesAreReadAsThoseOfIntegersAre() {
        LichenTransformer stage = stage(model("picture")).setHandleInvalid("keep");
        String rows = "array(array(1, 2), array(3, 4), array(5, 6)), "
            + "array(array(1, 2), array(3), array(5, 6)), array(array(1, 2), null, array(5, 6))";
        assertEquals(text(stage.transform(table("x", rows)), "y"),
            text(stage.transform(table("x", rows.replaceAll("\\d", "$0D"))), "y"));
    }

    @Test
    void mistakesShowInTheSchemaAlone() {
        StructType schema = StructType.fromDDL("x array<float>, word string");
        LichenTransformer stage = stage(model("negate"));
        assertEquals(
            "array<float>", stage.transformSchema(schema).apply("y").dataType().simpleString());
        assertFails(
            "no column 'z' among [x, word]", () -> stage.setInputCols("z").transformSchema(schema));
        assertFails("'word' is string, which cannot feed the input x: float32[n, 2]",
            () -> stage.setInputCols("word").transformSchema(schema));
        assertFails(
            "each of the inputs [x]", () -> stage.setInputCols("x", "x").transformSchema(schema));
        stage.setInputCols("x");
        assertFails(
            "already a column 'word'", () -> stage.setOutputCols("word").transformSchema(schema));
        assertFails("no input 'w'", () -> stage.setInputNames("w").transformSchema(schema));
        assertFails("handleInvalid", () -> stage.setHandleInvalid("drop"));
        assertFails("device", () -> stage.setDevice("cuda"));
        assertFails("call setModel", () -> new LichenTransformer().transformSchema(schema));
        assertFails("absent.onnx", () -> stage(model("absent")));
        assertFails("write.py: ", () -> stage(TESTS.resolve("models/write.py").toString()));
    }

    private static float[] readDigits(String name) throws IOException {
        try (InputStream stream = Files.newInputStream(ROOT.resolve("examples/digits/" + name))) {
            return Tensor.readAll(stream).get("").floats();
        }
    }

    private static byte[] encode(BufferedImage image, String format) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ImageIO.write(image, format, bytes);
        return bytes.toByteArray();
    }
}
