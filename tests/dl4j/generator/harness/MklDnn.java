import java.util.List;
import java.util.function.Supplier;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Three releases hand some layers to MKL-DNN wrongly: it loses dilations, and reads column-major
 * rows as row-major ones. DL4J's own kernels, which run wherever it is missing, are then the judge.
 */
final class MklDnn {
    private static final List<Release> AFFECTED =
        List.of(Release.BETA4, Release.BETA6, Release.BETA7);

    private MklDnn() {}

    static Fixture without(Supplier<Trial> trial) {
        if (!AFFECTED.contains(Release.CURRENT)) {
            return trial.get();
        }
        return (folder, name) -> {
            setEnabled(false);
            try {
                trial.get().save(folder, name);
            } finally {
                setEnabled(true);
            }
        };
    }

    private static void setEnabled(boolean enabled) {
        Nd4j.getExecutioner(); // Loads the native library.
        try {
            Class<?> environment = Class.forName("org.nd4j.nativeblas.Nd4jCpu$Environment");
            Object instance = environment.getMethod("getInstance").invoke(null);
            environment.getMethod("setUseMKLDNN", boolean.class).invoke(instance, enabled);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException("cannot switch MKL-DNN", error);
        }
    }
}
