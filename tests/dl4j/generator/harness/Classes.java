import java.util.Arrays;

/** Reaches the classes whose package or constructor differs between releases. */
final class Classes {
    private Classes() {}

    /** Calls the one public constructor that takes so many arguments. */
    static <T> T create(Class<T> type, String name, Object... arguments) {
        try {
            var constructor =
                Arrays.stream(Class.forName(name).getConstructors())
                    .filter(candidate -> candidate.getParameterCount() == arguments.length)
                    .findFirst()
                    .orElseThrow(NoSuchMethodException::new);
            return type.cast(constructor.newInstance(arguments));
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException("cannot create " + name, error);
        }
    }

    /** A constant of an enum. */
    static Object constant(String type, String name) {
        try {
            return Class.forName(type).getField(name).get(null);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException("cannot find " + name + " in " + type, error);
        }
    }
}
