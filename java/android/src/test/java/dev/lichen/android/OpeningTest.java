package dev.lichen.android;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import android.content.res.AssetFileDescriptor;
import android.content.res.AssetManager;
import android.os.ParcelFileDescriptor;
import dev.lichen.Model;
import dev.lichen.Options;
import dev.lichen.Tensor;
import java.io.EOFException;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Config;

@RunWith(RobolectricTestRunner.class)
@Config(sdk = 34, manifest = Config.NONE)
public class OpeningTest {
    private static final Path ROOT = Paths.get(System.getProperty("lichen.root"));
    private static final Path DIGITS = ROOT.resolve("examples/digits");
    private static final int MARGIN = 4099;

    @Rule public final TemporaryFolder folder = new TemporaryFolder();
    private byte[] digits;

    @Before
    public void readModel() throws IOException {
        digits = Files.readAllBytes(DIGITS.resolve("digits.onnx"));
    }

    @Test
    public void aStoredAssetIsMappedAndACompressedOneIsCopied() throws IOException {
        AssetManager assets = pack(digits);
        long storedBytes = check(Assets.openModel(assets, "stored"));
        long compressedBytes = check(Assets.openModel(assets, "compressed"));
        assertEquals(digits.length, compressedBytes - storedBytes);
    }

    @Test
    public void aMissingAssetIsNamed() throws IOException {
        AssetManager assets = pack(digits);
        Exception failure =
            assertThrows(FileNotFoundException.class, () -> Assets.openModel(assets, "no.onnx"));
        assertTrue(failure.getMessage().contains("no.onnx"));
    }

    @Test
    public void assetsServeAsExternalData() throws IOException {
        ByteBuffer weights = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN);
        AssetManager assets = pack(weights.putFloat(10).putFloat(20).array());
        Path add = ROOT.resolve("java/android/src/test/add_external.onnx");
        for (String path : new String[] {"stored", "compressed"}) {
            Options options = new Options().externalData("weights", Assets.content(assets, path));
            try (Model model = Model.open(Files.readAllBytes(add), options)) {
                float[] sum = model.run(Tensor.of(new float[] {1, 2}, 2)).get(0).floats();
                assertArrayEquals(new float[] {11, 22}, sum, 0);
            }
        }
    }

    @Test
    public void aModelOutlivesItsDescriptor() throws IOException {
        Model model;
        try (ParcelFileDescriptor descriptor = open(DIGITS.resolve("digits.onnx").toFile())) {
            check(Descriptors.openModel(descriptor));
            model = Descriptors.openModel(descriptor);
        }
        System.gc();
        check(model);
    }

    @Test
    public void aPartOfAFileNeedsNoAlignment() throws IOException {
        try (ParcelFileDescriptor file = open(writeWithMargins())) {
            check(Descriptors.openModel(new AssetFileDescriptor(file, MARGIN, digits.length)));
            AssetFileDescriptor tooLong = new AssetFileDescriptor(file, MARGIN, 1 << 20);
            assertThrows(EOFException.class, () -> Descriptors.openModel(tooLong));
        }
    }

    @Test(timeout = 60_000)
    public void pipesAreRead() throws IOException, InterruptedException {
        try (ParcelFileDescriptor pipe = pipeFrom(DIGITS.resolve("digits.onnx").toFile())) {
            check(Descriptors.openModel(pipe));
        }
        try (ParcelFileDescriptor pipe = pipeFrom(writeWithMargins())) {
            check(Descriptors.openModel(new AssetFileDescriptor(pipe, MARGIN, digits.length)));
        }
    }

    /** Compares with ONNX Runtime's answer, closes the model, and gives the bytes that it held. */
    private static long check(Model opened) throws IOException {
        try (Model model = opened) {
            long bytes = model.memoryUse().modelBytes();
            Tensor input = Tensor.of(readNpy("input.npy"), 1, 1, 8, 8);
            assertArrayEquals(readNpy("expected.npy"), model.run(input).get(0).floats(), 1e-4f);
            return bytes;
        }
    }

    private static float[] readNpy(String name) throws IOException {
        int headerBytes = 128;
        byte[] bytes = Files.readAllBytes(DIGITS.resolve(name));
        float[] elements = new float[(bytes.length - headerBytes) / Float.BYTES];
        ByteBuffer body = ByteBuffer.wrap(bytes, headerBytes, bytes.length - headerBytes);
        body.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(elements);
        return elements;
    }

    /** Gives assets named "stored" and "compressed". */
    @SuppressWarnings("deprecation")
    private AssetManager pack(byte[] content) throws IOException {
        CRC32 checksum = new CRC32();
        checksum.update(content);
        ZipEntry stored = new ZipEntry("assets/stored");
        stored.setMethod(ZipEntry.STORED);
        stored.setSize(content.length);
        stored.setCrc(checksum.getValue());

        File apk = folder.newFile("assets.apk");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(apk.toPath()))) {
            zip.putNextEntry(stored);
            zip.write(content);
            zip.putNextEntry(new ZipEntry("assets/compressed"));
            zip.write(content);
        }
        AssetManager assets = RuntimeEnvironment.getApplication().getAssets();
        assertNotEquals(0, assets.addAssetPath(apk.getPath()));
        return assets;
    }

    private File writeWithMargins() throws IOException {
        byte[] content = new byte[MARGIN + digits.length + MARGIN];
        System.arraycopy(digits, 0, content, MARGIN, digits.length);
        return Files.write(folder.newFile().toPath(), content).toFile();
    }

    /** Robolectric's createPipe makes a plain file. */
    private ParcelFileDescriptor pipeFrom(File source) throws IOException, InterruptedException {
        File pipe = new File(folder.newFolder(), "pipe");
        assertEquals(0, new ProcessBuilder("mkfifo", pipe.getPath()).start().waitFor());
        new ProcessBuilder("cp", source.getPath(), pipe.getPath()).start();
        return open(pipe);
    }

    private static ParcelFileDescriptor open(File file) throws IOException {
        return ParcelFileDescriptor.open(file, ParcelFileDescriptor.MODE_READ_ONLY);
    }
}
