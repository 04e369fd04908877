import dev.lichen.Lichen;
import java.io.IOException;

/** Loads the library, calls it and prints its path. Given an argument, it first awaits a byte. */
final class Start {
    public static void main(String[] arguments) throws IOException {
        if (arguments.length > 0) {
            System.out.println("ready");
            System.in.read();
        }
        Lichen.version();
        System.out.println(Lichen.libraryPath());
    }
}
