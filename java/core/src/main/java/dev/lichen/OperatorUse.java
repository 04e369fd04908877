package dev.lichen;

/** A kind of operator in a model. See {@link Model#operators}. */
public final class OperatorUse {
    private final String domain;
    private final String name;
    private final long count;
    private final boolean isSupported;

    OperatorUse(Reply reply) {
        domain = reply.text();
        name = reply.text();
        count = reply.integer();
        isSupported = reply.flag();
    }

    /** Empty for the format's standard operators. */
    public String domain() {
        return domain;
    }

    /** Such as "Conv". */
    public String name() {
        return name;
    }

    /** How often the model has it. */
    public long count() {
        return count;
    }

    /** It can be false only under {@link Options#allowUnsupported}. */
    public boolean isSupported() {
        return isSupported;
    }

    @Override
    public String toString() {
        return domain.isEmpty() ? name : domain + "." + name;
    }
}
