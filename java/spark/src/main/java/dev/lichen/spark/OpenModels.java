package dev.lichen.spark;

import dev.lichen.Model;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The models that this executor has open. Its tasks share one, which closes once it lies idle. */
final class OpenModels {
    /** Its thread ends when it has nothing to wait for. */
    static final ScheduledThreadPoolExecutor TIMER = newTimer();

    private static final Map<Object, Shared> BY_KEY = new HashMap<>();

    private OpenModels() {}

    /** Each call needs a {@link Shared#release}. */
    static synchronized Shared acquire(Object key) {
        Shared shared = BY_KEY.computeIfAbsent(key, Shared::new);
        shared.users++;
        if (shared.closing != null) {
            shared.closing.cancel(false);
        }
        return shared;
    }

    private static ScheduledThreadPoolExecutor newTimer() {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, work -> {
            Thread thread = new Thread(work, "lichen-timer");
            thread.setDaemon(true);
            return thread;
        });
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(10, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }

    static final class Shared {
        private final Object key;
        private volatile Model model;
        // The lock of OpenModels guards these two.
        private int users;
        private Future<?> closing;

        private Shared(Object key) {
            this.key = key;
        }

        /** The first task opens it while the others wait. Tasks of other models do not wait. */
        synchronized Model model(Supplier<Model> opener) {
            if (model == null) {
                model = opener.get();
                Logger log = LoggerFactory.getLogger(LichenTransformer.class);
                log.info("Opened {}, for {} threads a task", model, model.threads());
                model.warnings().forEach(log::warn);
            }
            return model;
        }

        void release(long idleSeconds) {
            synchronized (OpenModels.class) {
                if (--users == 0) {
                    closing = TIMER.schedule(this::closeIfIdle, idleSeconds, TimeUnit.SECONDS);
                }
            }
        }

        private void closeIfIdle() {
            synchronized (OpenModels.class) {
                if (users > 0 || !BY_KEY.remove(key, this)) {
                    return;
                }
            }
            if (model != null) {
                model.close();
            }
        }
    }
}
