package dev.lichen;

import java.util.ArrayList;
import java.util.List;

/** Lends the sessions behind {@link Model#run}. A stateful model has one, which all runs share. */
final class SessionPool {
    /** Only runs that overlap make it larger than this, since each session holds working memory. */
    private static final int USUAL_SIZE = 4;

    private final Model model;
    /** The most recently used comes last. */
    private final List<Session> idle = new ArrayList<>();
    private Session shared;

    SessionPool(Model model) {
        this.model = model;
    }

    /** Prefers a session that has its plans for these outputs. */
    synchronized Session borrow(List<String> outputNames) {
        model.handle().requireOpen();
        if (model.isStateful()) {
            if (shared == null) {
                shared = model.newSession();
            }
            return shared;
        }
        for (int i = idle.size() - 1; i >= 0; i--) {
            if (idle.get(i).hasSelected(outputNames)) {
                return idle.remove(i);
            }
        }
        return idle.size() < USUAL_SIZE ? model.newSession() : idle.remove(0);
    }

    synchronized void giveBack(Session session) {
        if (session != shared) {
            idle.add(session);
        }
    }

    void resetState() {
        Session session;
        synchronized (this) {
            model.handle().requireOpen();
            session = shared;
        }
        if (session != null) {
            session.resetState();
        }
    }
}
