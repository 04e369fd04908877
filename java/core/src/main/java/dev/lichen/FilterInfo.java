package dev.lichen;

import java.util.List;

/** A filter that {@link Filters#named} knows. */
public final class FilterInfo {
    private final String name;
    private final String summary;
    private final List<SettingInfo> settings;

    FilterInfo(Reply reply) {
        name = reply.text();
        summary = reply.text();
        settings = reply.list(SettingInfo::new);
    }

    /** Such as "gaussian". */
    public String name() {
        return name;
    }

    /** What it does, in a line. */
    public String summary() {
        return summary;
    }

    /** What it can be given. */
    public List<SettingInfo> settings() {
        return settings;
    }

    @Override
    public String toString() {
        return name;
    }
}
