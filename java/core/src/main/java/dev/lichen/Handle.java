package dev.lichen;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A native object, which is freed once it is closed and nobody is using it. Closing at any time, on
 * any thread, is therefore safe.
 *
 * <p>One whose owner is collected is closed when the next is made. There is no thread to do that
 * sooner, since it would keep a redeployed application's class loader alive.
 */
final class Handle extends PhantomReference<Object> {
    private static final ReferenceQueue<Object> FORGOTTEN = new ReferenceQueue<>();
    private static final Set<Handle> OPEN = Collections.newSetFromMap(new ConcurrentHashMap<>());

    private final String noun;
    private final long address;
    private final Runnable free;
    private final AtomicBoolean isClosed = new AtomicBoolean();
    /** The owner counts as one, until it closes. */
    private final AtomicInteger users = new AtomicInteger(1);

    /** {@code free} must not refer to the owner. */
    Handle(Object owner, String noun, long address, Runnable free) {
        super(owner, FORGOTTEN);
        this.noun = noun;
        this.address = address;
        this.free = free;
        OPEN.add(this);
        closeForgotten();
    }

    /** Gives the address, which is valid until {@link #release}. */
    long acquire() {
        while (true) {
            int count = users.get();
            // The count falls to 0 only after the handle is closed.
            requireOpen();
            if (users.compareAndSet(count, count + 1)) {
                return address;
            }
        }
    }

    boolean isClosed() {
        return isClosed.get();
    }

    void requireOpen() {
        if (isClosed()) {
            throw new IllegalStateException("the " + noun + " is closed");
        }
    }

    void release() {
        if (users.decrementAndGet() == 0) {
            free.run();
        }
    }

    /** Makes a request that has the address as its first argument, and then the others. */
    Reply ask(String operation, long... others) {
        Request request = Request.to(operation);
        long self = acquire();
        try {
            request.integer(self);
            for (long other : others) {
                request.integer(other);
            }
            return request.send();
        } finally {
            release();
        }
    }

    /** The same, for what a closed object can do without. */
    void tellIfOpen(String operation, long... others) {
        try {
            ask(operation, others);
        } catch (IllegalStateException closed) {
            // There is nothing left to tell.
        }
    }

    void close() {
        if (!isClosed.getAndSet(true)) {
            OPEN.remove(this);
            release();
        }
    }

    private static void closeForgotten() {
        Handle forgotten;
        while ((forgotten = (Handle) FORGOTTEN.poll()) != null) {
            forgotten.close();
        }
    }
}
