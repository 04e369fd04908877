import dev.lichen.Filters;
import dev.lichen.Lichen;
import dev.lichen.Model;
import dev.lichen.Pixels;

/** What in_an_app.py minifies. It has the library call back into Java, which R8 cannot see. */
public final class App {
    private App() {}

    public static void main(String[] arguments) {
        System.setProperty("java.vm.name", "Dalvik");
        System.out.println(Lichen.libraryPath());
        try (Model model = Model.open(arguments[0])) {
            System.out.println(model.format());
        }
        Pixels input = Pixels.of(new float[] {21}, 1, 1);
        Pixels doubled =
            Filters.function(0, tile -> tile.set(0, 0, 2 * tile.get(0, 0))).apply(input);
        System.out.println(doubled.get(0, 0));
    }
}
