package dev.lichen.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.lichen.PictureRecipe;
import dev.lichen.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** pictures/write.py saved each picture, and beside it what Pillow turns it into. */
class OrientationTest {
    private static String read(String name) throws IOException, InvalidRowException {
        byte[] file = Files.readAllBytes(LocalSpark.TESTS.resolve("pictures").resolve(name));
        Tensor tensor = Pictures.read(file).toTensor(PictureRecipe.plain());
        return Arrays.toString(tensor.shape()) + Arrays.toString(tensor.floats());
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.png", "3.png", "4.png", "5.png", "6.png", "7.png", "8.png", "6.jpg"})
    void picturesAreTurnedAsPillowTurnsThem(String name) throws IOException, InvalidRowException {
        assertEquals(read(name + ".upright.png"), read(name));
        assertNotEquals(read("stored.png"), read(name));
    }
}
