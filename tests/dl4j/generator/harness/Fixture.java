import java.io.IOException;
import java.nio.file.Path;

/** What a case returns: something that saves itself, with what DL4J computes from it. */
interface Fixture {
    void save(Path folder, String name) throws IOException;
}
