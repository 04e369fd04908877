package dev.lichen.spark;

import dev.lichen.LichenException;
import dev.lichen.Model;
import dev.lichen.Session;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.util.TaskCompletionListener;

/** What a task runs: a session of its own, on the model that its executor shares. */
final class ScorePartition implements MapPartitionsFunction<Row, Row> {
    private static final long serialVersionUID = 1;
    private static final long KILL_CHECK_MILLISECONDS = 100;

    private final ModelBroadcast files;
    private final Settings settings;
    private final long idleSeconds;

    ScorePartition(ModelBroadcast files, Settings settings, long idleSeconds) {
        this.files = files;
        this.settings = settings;
        this.idleSeconds = idleSeconds;
    }

    @Override
    public Iterator<Row> call(Iterator<Row> rows) {
        if (!rows.hasNext()) {
            return Collections.emptyIterator();
        }
        TaskContext task = TaskContext.get();
        OpenModels.Shared shared =
            OpenModels.acquire(Arrays.asList(files.digest(), settings.optionsKey(task.cpus())));
        task.addTaskCompletionListener(
            (TaskCompletionListener) ended -> shared.release(idleSeconds));
        Model model = shared.model(() -> files.open(settings.options(task.cpus())));
        return new TaskRows(task, model, rows);
    }

    private final class TaskRows implements Iterator<Row> {
        private final Session session;
        private final Future<?> killCheck;
        private final ScoredRows scored;

        TaskRows(TaskContext task, Model model, Iterator<Row> rows) {
            session = model.newSession();
            // Spark kills a task by a flag, which native code would not see.
            Runnable stopIfKilled = () -> {
                if (task.isInterrupted()) {
                    session.setStopped(true);
                }
            };
            killCheck = OpenModels.TIMER.scheduleWithFixedDelay(stopIfKilled,
                KILL_CHECK_MILLISECONDS, KILL_CHECK_MILLISECONDS, TimeUnit.MILLISECONDS);
            task.addTaskCompletionListener((TaskCompletionListener) ended -> close());
            scored = new ScoredRows(rows, session, new Layout(settings, model), settings);
        }

        @Override
        public boolean hasNext() {
            try {
                if (scored.hasNext()) {
                    return true;
                }
            } catch (LichenException failure) {
                if (failure.code() == LichenException.Code.CANCELLED) {
                    throw new TaskKilledException("killed during a run of the model");
                }
                throw failure;
            }
            // After coalesce(), one task goes through many partitions.
            close();
            return false;
        }

        @Override
        public Row next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            return scored.next();
        }

        private void close() {
            killCheck.cancel(false);
            session.close();
        }
    }
}
