import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * Saves the cases of the given classes with the DL4J on the class path.
 *
 * <p>A case is a public static method that returns a {@link Fixture}, and is saved under its name
 * in snake case. The arguments are a folder, text that the names must contain, and the classes.
 */
final class Generator {
    private Generator() {}

    public static void main(String[] arguments) throws ClassNotFoundException, IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        String wanted = arguments[1];
        List<String> failures = new ArrayList<>();
        for (Method method : cases(Arrays.copyOfRange(arguments, 2, arguments.length))) {
            String name = snakeCase(method.getName());
            if (!name.contains(wanted) || !Release.CURRENT.saves(name)) {
                continue;
            }
            System.out.println("  " + name);
            try {
                Fixture fixture = (Fixture) method.invoke(null);
                fixture.save(folder, name);
            } catch (ReflectiveOperationException | RuntimeException error) {
                error.printStackTrace();
                failures.add(name);
            }
        }
        if (!failures.isEmpty()) {
            throw new IllegalStateException("DL4J could not run " + failures);
        }
    }

    private static List<Method> cases(String[] classes) throws ClassNotFoundException {
        List<Method> cases = new ArrayList<>();
        for (String name : classes) {
            for (Method method : Class.forName(name).getMethods()) {
                if (method.getReturnType() == Fixture.class && !isLeftOut(method)) {
                    cases.add(method);
                }
            }
        }
        cases.sort(Comparator.comparing(Method::getName));
        return cases;
    }

    private static boolean isLeftOut(Method method) {
        return Arrays.stream(method.getAnnotationsByType(Except.class))
            .anyMatch(except -> List.of(except.in()).contains(Release.CURRENT));
    }

    private static String snakeCase(String name) {
        return name.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    }
}
