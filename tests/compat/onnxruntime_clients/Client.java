import ai.onnxruntime.OnnxMap;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Uses ONNX Runtime's Java API on the models in the current folder, and prints what it sees. */
final class Client {
    private static final OrtEnvironment ENV = OrtEnvironment.getEnvironment();

    private static void describe(OrtSession session) throws OrtException {
        System.out.println(session.getInputInfo());
        System.out.println(session.getOutputInfo());
        System.out.println(session.getMetadata());
    }

    private static void runDense(OrtSession.SessionOptions options) throws OrtException {
        try (OrtSession session = ENV.createSession("dense.onnx", options);
            OnnxTensor x = OnnxTensor.createTensor(ENV, new float[][] {{1, 2, 3}, {-4, 5, 6}});
            OnnxTensor text = OnnxTensor.createTensor(ENV, new String[] {"a", "bc"});
            OrtSession.Result result = session.run(Map.of("x", x))) {
            describe(session);
            System.out.println(Arrays.deepToString((float[][]) result.get(0).getValue()));
            System.out.println(Arrays.toString((String[]) text.getValue()));
            try {
                session.run(Map.of("x", text)).close();
            } catch (OrtException error) {
                System.out.println(error.getCode());
            }
        }
    }

    private static void runForest(OrtSession.SessionOptions options) throws Exception {
        byte[] model = Files.readAllBytes(Path.of("forest.onnx"));
        float[][] flowers = {{5.1f, 3.5f, 1.4f, 0.2f}, {6.0f, 2.7f, 5.0f, 1.6f}};
        try (OrtSession session = ENV.createSession(model, options);
            OnnxTensor x = OnnxTensor.createTensor(ENV, flowers);
            OrtSession.Result result = session.run(Map.of("x", x))) {
            describe(session);
            System.out.println(Arrays.toString((String[]) result.get(0).getValue()));
            for (Object row : (List<?>) result.get(1).getValue()) {
                System.out.println(new TreeMap<Object, Object>(((OnnxMap) row).getValue()));
            }
        }
    }

    /** The answer tells which library is loaded. */
    private static String askForProfile() {
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.enableProfiling("profile");
            return "granted";
        } catch (OrtException error) {
            return error.getMessage();
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(askForProfile());
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(1);
            options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.ALL_OPT);
            options.addCPU(true);
            runDense(options);
            runForest(options);
        }
    }
}
