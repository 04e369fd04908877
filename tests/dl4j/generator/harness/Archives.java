import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Writes zip files whose bytes depend only on their entries. */
final class Archives {
    private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2020, 1, 1, 0, 0);

    private Archives() {}

    static void writeNpz(Path file, Map<String, INDArray> arrays) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        arrays.forEach((name, array) -> entries.put(name + ".npy", npy(array)));
        write(file, entries);
    }

    /** Writes it again as ModelSerializer does, through a ZipOutputStream, but for the dates. */
    static void copyUndated(Path source, Path target) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        try (var zip = new ZipInputStream(Files.newInputStream(source))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                entries.put(entry.getName(), zip.readAllBytes());
            }
        }
        write(target, entries);
    }

    private static void write(Path file, Map<String, byte[]> entries) throws IOException {
        try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (String name : entries.keySet()) {
                var entry = new ZipEntry(name);
                entry.setTimeLocal(FIXED_TIME);
                zip.putNextEntry(entry);
                zip.write(entries.get(name));
            }
        }
    }

    // ND4J's own writer is missing from the older releases.
    private static byte[] npy(INDArray array) {
        int width = array.data().getElementSize();
        var shape = new StringBuilder();
        for (int size : Tensors.shape(array)) {
            shape.append(size).append(',');
        }
        String header =
            "{'descr': '<f%d', 'fortran_order': False, 'shape': (%s)}\n".formatted(width, shape);
        ByteBuffer elements = array.dup('c').data().asNio();
        int length = width * Tensors.count(Tensors.shape(array));

        ByteBuffer file = ByteBuffer.allocate(10 + header.length() + length);
        file.order(ByteOrder.LITTLE_ENDIAN);
        file.put("\u0093NUMPY\1\0".getBytes(StandardCharsets.ISO_8859_1));
        file.putShort((short) header.length());
        file.put(header.getBytes(StandardCharsets.US_ASCII));
        file.put(elements.slice(0, length));
        return file.array();
    }
}
