import dev.lichen.Chain;
import dev.lichen.ElementType;
import dev.lichen.Expression;
import dev.lichen.Filters;
import dev.lichen.LichenException;
import dev.lichen.Model;
import dev.lichen.Options;
import dev.lichen.Pixels;
import dev.lichen.Region;
import dev.lichen.Session;
import dev.lichen.Tensor;
import dev.lichen.Tile;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.Arrays;

/**
 * Goes through every native method and the callbacks, and throws if a result is wrong. It takes a
 * model that doubles 128 by 256 floats.
 */
public final class Tour {
    static final int ROWS = 128;
    static final int COLUMNS = 256;

    public static void main(String[] arguments) throws IOException {
        byte[] content = Files.readAllBytes(new File(arguments[0]).toPath());
        try (Model model = Model.open(content, new Options().threads(2))) {
            runArrays(model);
            runBuffers(model);
            runWrongly(model);
        }
        try (Chain chain = Chain.of(new Options().threads(2), Filters.function(0, Tour::halve),
                 Filters.expression(Expression.pixel().times(4)))) {
            requireDoubled(chain.tileSize(64, 64, 1).run(picture()).floats(0));
        }
        System.out.println("toured");
    }

    static void runArrays(Model model) {
        requireDoubled(model.run(Tensor.of(ramp(), ROWS, COLUMNS)).get(0).floats());
    }

    static Pixels picture() {
        return Pixels.of(ramp(), COLUMNS, ROWS);
    }

    static float[] ramp() {
        float[] ramp = new float[ROWS * COLUMNS];
        for (int i = 0; i < ramp.length; i++) {
            ramp[i] = i;
        }
        return ramp;
    }

    static void halve(Tile tile) {
        Region region = tile.region();
        for (int y = region.y(); y < region.y() + region.height(); y++) {
            for (int x = region.x(); x < region.x() + region.width(); x++) {
                tile.set(x, y, tile.get(x, y) / 2);
            }
        }
    }

    static void requireDoubled(float[] output) {
        float[] expected = ramp();
        for (int i = 0; i < expected.length; i++) {
            expected[i] *= 2;
        }
        if (!Arrays.equals(output, expected)) {
            throw new AssertionError("the result is wrong");
        }
    }

    private static void runBuffers(Model model) {
        ByteBuffer input = allocate();
        ByteBuffer output = allocate();
        input.asFloatBuffer().put(ramp());
        try (Session session = model.newSession()) {
            session.bindOutput(0, output);
            session.run(Tensor.wrap(ElementType.FLOAT32, input, ROWS, COLUMNS));
        }
        float[] result = new float[ROWS * COLUMNS];
        output.asFloatBuffer().get(result);
        requireDoubled(result);
    }

    private static void runWrongly(Model model) {
        try {
            model.run(Tensor.of(new float[3], 3));
        } catch (LichenException failure) {
            if (failure.code() == LichenException.Code.INPUT) {
                return;
            }
        }
        throw new AssertionError("a wrong shape was not refused as one");
    }

    private static ByteBuffer allocate() {
        int bytes = ROWS * COLUMNS * Float.BYTES;
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }
}
