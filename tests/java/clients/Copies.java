/** Calls each copy of lichen on the class path, given their packages. */
final class Copies {
    public static void main(String[] packages) throws ReflectiveOperationException {
        for (String name : packages) {
            System.out.println(Class.forName(name + ".Lichen").getMethod("version").invoke(null));
        }
    }
}
