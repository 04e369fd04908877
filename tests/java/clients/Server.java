import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;

/**
 * Deploys Tour as an application server would, in class loaders of its own. It takes "together" or
 * "redeploy", Tour's model, and then the application's class path.
 */
final class Server {
    private static final int DEPLOYMENTS = 50;
    private static final int MOST_COLLECTIONS = 100;

    private final String model;
    private final URL[] classPath;

    private Server(String[] arguments) throws IOException {
        model = arguments[1];
        classPath = new URL[arguments.length - 2];
        for (int i = 0; i < classPath.length; i++) {
            classPath[i] = new File(arguments[2 + i]).toURI().toURL();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Server server = new Server(arguments);
        if (arguments[0].equals("together")) {
            server.deployTogether();
        } else {
            server.redeploy();
        }
    }

    private void deployTogether() throws Exception {
        CyclicBarrier together = new CyclicBarrier(2);
        Callable<Void> application = () -> {
            try (URLClassLoader loader = new URLClassLoader(classPath, null)) {
                // The second tour shows that the other loader has not taken the library over.
                for (int round = 0; round < 2; round++) {
                    together.await();
                    tour(loader);
                }
            }
            return null;
        };
        FutureTask<Void> other = new FutureTask<>(application);
        Thread thread = new Thread(other);
        thread.setDaemon(true);
        thread.start();
        application.call();
        other.get();
    }

    private void redeploy() throws Exception {
        for (int round = 0; round < DEPLOYMENTS; round++) {
            awaitCollection(deploy());
            for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
                if (line.startsWith("Threads:") || line.startsWith("VmRSS:")) {
                    System.out.println(line);
                }
            }
        }
    }

    private WeakReference<ClassLoader> deploy() throws Exception {
        try (URLClassLoader loader = new URLClassLoader(classPath, null)) {
            tour(loader);
            return new WeakReference<>(loader);
        }
    }

    private void tour(ClassLoader loader) throws ReflectiveOperationException {
        Object arguments = new String[] {model};
        loader.loadClass("Tour").getMethod("main", String[].class).invoke(null, arguments);
    }

    private static void awaitCollection(WeakReference<?> loader) throws InterruptedException {
        for (int left = MOST_COLLECTIONS; loader.get() != null; left--) {
            if (left == 0) {
                throw new AssertionError("something keeps the class loader alive");
            }
            System.gc();
            Thread.sleep(1);
        }
    }
}
