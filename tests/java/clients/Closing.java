import dev.lichen.Chain;
import dev.lichen.Expression;
import dev.lichen.Filter;
import dev.lichen.Filters;
import dev.lichen.Model;
import dev.lichen.Options;
import dev.lichen.Session;
import dev.lichen.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/**
 * Ends things at the worst time. It takes Tour's model; "model", "session" or "chain"; and "close",
 * "exit" or "return".
 */
final class Closing {
    private static final int ROUNDS = 10;
    private static final int RUNNERS = 3;
    private static final int EXIT_STATUS = 7;

    private final Semaphore runs = new Semaphore(0);
    private final Runnable run;
    private final Runnable close;

    private Closing(String path, String kind) throws IOException {
        // From bytes, so that closing frees the weights.
        Model model = Model.open(Files.readAllBytes(Paths.get(path)), new Options().threads(2));
        if (kind.equals("model")) {
            run = () -> Tour.runArrays(model);
            close = model::close;
        } else if (kind.equals("session")) {
            Session session = model.newSession();
            Tensor input = Tensor.of(Tour.ramp(), Tour.ROWS, Tour.COLUMNS);
            run = () -> Tour.requireDoubled(session.run(input).get(0).floats());
            close = () -> {
                session.close();
                model.close();
            };
        } else {
            model.close();
            Filter halve = Filters.function(0, Tour::halve);
            Filter quadruple = Filters.expression(Expression.pixel().times(4));
            Chain chain = Chain.of(new Options().threads(2), halve, quadruple).tileSize(32, 32, 1);
            run = () -> Tour.requireDoubled(chain.run(Tour.picture()).floats(0));
            close = chain::close;
        }
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments[2].equals("close")) {
            for (int round = 0; round < ROUNDS; round++) {
                new Closing(arguments[0], arguments[1]).closeDuringRuns();
            }
            System.out.println("closed");
            return;
        }
        new Closing(arguments[0], arguments[1]).startRunners();
        System.out.println("leaving");
        if (arguments[2].equals("exit")) {
            System.exit(EXIT_STATUS);
        }
    }

    private void closeDuringRuns() throws InterruptedException {
        List<CompletableFuture<Void>> runners = startRunners();
        close.run();
        close.run();
        runners.forEach(CompletableFuture::join);
        close.run();
        if (runUnlessClosed()) {
            throw new AssertionError("it ran after it was closed");
        }
    }

    /** Returns once they are in full flow. */
    private List<CompletableFuture<Void>> startRunners() throws InterruptedException {
        List<CompletableFuture<Void>> runners = new ArrayList<>();
        for (int i = 0; i < RUNNERS; i++) {
            runners.add(CompletableFuture.runAsync(this::runUntilClosed, Closing::startDaemon));
        }
        runs.acquire(RUNNERS);
        return runners;
    }

    private void runUntilClosed() {
        try {
            while (runUnlessClosed()) {
                runs.release();
            }
        } catch (RuntimeException | Error failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private boolean runUnlessClosed() {
        try {
            run.run();
            return true;
        } catch (IllegalStateException failure) {
            if (failure.getMessage().endsWith(" is closed")) {
                return false;
            }
            throw failure;
        }
    }

    private static void startDaemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }
}
