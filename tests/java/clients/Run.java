import dev.lichen.Device;
import dev.lichen.Lichen;
import dev.lichen.Model;
import dev.lichen.Options;
import dev.lichen.Tensor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/**
 * Takes pairs of a model and a .npy file, and prints each output. A model's path is URL-encoded, so
 * that it arrives whole in any locale. With -Dinspect=true it lets lichen look for OpenCL, and ends
 * with the devices and the process's mappings.
 */
final class Run {
    public static void main(String[] arguments) throws IOException {
        boolean inspects = Boolean.getBoolean("inspect");
        Options options = new Options().device(inspects ? "auto" : "cpu");
        for (int i = 0; i < arguments.length; i += 2) {
            try (Model model = Model.open(URLDecoder.decode(arguments[i], "UTF-8"), options);
                InputStream file = new FileInputStream(arguments[i + 1])) {
                Tensor output = model.run(Tensor.readAll(file).get("")).get(0);
                System.out.println("output: " + Arrays.toString(output.floats()));
            }
        }
        System.out.println("library: " + Lichen.libraryPath());
        if (inspects) {
            System.out.println("java: " + System.getProperty("java.specification.version"));
            Device.list().forEach(device -> System.out.println("device: " + device.name()));
            Files.readAllLines(Paths.get("/proc/self/maps"))
                .forEach(line -> System.out.println("mapping: " + line));
        }
    }
}
