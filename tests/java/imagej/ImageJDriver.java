import ij.IJ;
import ij.ImageJ;
import ij.ImagePlus;
import ij.WindowManager;
import ij.gui.GenericDialog;
import ij.gui.MultiLineLabel;
import ij.macro.Interpreter;
import ij.plugin.frame.Recorder;
import java.awt.Button;
import java.awt.Checkbox;
import java.awt.Component;
import java.awt.Container;
import java.awt.EventQueue;
import java.awt.Rectangle;
import java.awt.Robot;
import java.awt.TextComponent;
import java.awt.Window;
import java.awt.event.ActionEvent;
import java.awt.event.ItemEvent;
import java.awt.event.KeyEvent;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import java.util.stream.Stream;
import javax.imageio.ImageIO;

/**
 * Starts ImageJ with its windows, and runs a macro for each line of input. It answers with the
 * macro's error and its log. All three are in Base64. The macros call the other methods, which act
 * as a user does.
 */
public final class ImageJDriver {
    private static final int PATIENCE_MILLISECONDS = 60_000;

    private static volatile String uncaught;

    private ImageJDriver() {}

    public static void main(String[] arguments) throws Exception {
        new ImageJ(ImageJ.EMBEDDED);
        IJ.setExceptionHandler(failure -> uncaught = failure.toString());
        Thread.currentThread().setName("Run$_Macro$");
        BufferedReader input =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Interpreter interpreter = new Interpreter();
            interpreter.setIgnoreErrors(true);
            String error;
            try {
                interpreter.run(
                    new String(Base64.getDecoder().decode(line), StandardCharsets.UTF_8));
                error = interpreter.getErrorMessage();
            } catch (RuntimeException failure) {
                error = failure.getMessage();
            }
            if (uncaught != null) {
                error = "a stack trace was shown";
                System.err.println(uncaught);
                uncaught = null;
            }
            String log = IJ.getLog();
            IJ.log("\\Clear");
            System.out.println("answer " + encode(error) + " " + encode(log));
        }
        System.exit(0);
    }

    /** Types into the dialog's text field of that number, from 0. */
    public static void type(String number, String text) throws Exception {
        TextComponent field =
            parts(TextComponent.class).skip(Long.parseLong(number)).findFirst().get();
        EventQueue.invokeAndWait(() -> field.setText(text));
    }

    /** Turns a checkbox on. */
    public static void check(String label) throws Exception {
        Checkbox box = parts(Checkbox.class)
                           .filter(each -> each.getLabel().startsWith(label))
                           .findFirst()
                           .get();
        EventQueue.invokeAndWait(() -> {
            box.setState(true);
            box.dispatchEvent(
                new ItemEvent(box, ItemEvent.ITEM_STATE_CHANGED, box, ItemEvent.SELECTED));
        });
    }

    /** Presses a button, and waits for the command to end. */
    public static void press(String label, String command) throws Exception {
        Button button =
            parts(Button.class).filter(each -> each.getLabel().contains(label)).findFirst().get();
        EventQueue.invokeAndWait(()
                                     -> button.dispatchEvent(new ActionEvent(
                                         button, ActionEvent.ACTION_PERFORMED, label)));
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals(command)) {
                thread.join(PATIENCE_MILLISECONDS);
            }
        }
    }

    /** Waits for the dialog's last message to hold the text, and gives that message. */
    public static String awaitNote(String text) throws Exception {
        Field lines = MultiLineLabel.class.getDeclaredField("lines");
        lines.setAccessible(true);
        String note = "";
        for (int waited = 0; waited < PATIENCE_MILLISECONDS && !note.contains(text); waited += 20) {
            Thread.sleep(20);
            note = String.join(" ", (String[]) lines.get(dialog().getMessage()));
        }
        return note;
    }

    /** Presses Esc again and again for as long as the current image is locked, once it is. */
    public static void escapeWhileLocked() {
        ImagePlus image = IJ.getImage();
        new Thread(() -> {
            while (!image.isLocked()) {
                IJ.wait(1);
            }
            while (image.isLocked()) {
                IJ.setKeyDown(KeyEvent.VK_ESCAPE);
                IJ.wait(1);
            }
        }).start();
    }

    /** Gives what has been recorded, and closes the recorder. */
    public static String recording() {
        String text = Recorder.getInstance().getText();
        Recorder.getInstance().close();
        return text;
    }

    /** Saves the current image as it is shown, with its overlay. */
    public static void saveDisplay(String path) {
        IJ.saveAsTiff(IJ.getImage().flatten(), path);
    }

    /** Saves a picture of the dialog, with the current image beside it if there is one. */
    public static void photograph(String path) throws Exception {
        Window dialog = dialog();
        dialog.setLocation(0, 200);
        Rectangle area = new Rectangle(0, 200, dialog.getWidth(), dialog.getHeight());
        if (WindowManager.getCurrentImage() != null) {
            Window window = IJ.getImage().getWindow();
            window.setLocation(area.width, area.y);
            window.toFront();
            area.add(window.getBounds());
        }
        Thread.sleep(700);
        ImageIO.write(new Robot().createScreenCapture(area), "png", new File(path));
    }

    private static GenericDialog dialog() throws InterruptedException {
        for (int waited = 0; waited < PATIENCE_MILLISECONDS; waited += 20) {
            for (Window window : Window.getWindows()) {
                if (window instanceof GenericDialog && window.isShowing()) {
                    return (GenericDialog) window;
                }
            }
            Thread.sleep(20);
        }
        throw new IllegalStateException("no dialog has opened");
    }

    private static <T> Stream<T> parts(Class<T> type) throws InterruptedException {
        return within(dialog()).filter(type::isInstance).map(type::cast);
    }

    private static Stream<Component> within(Component component) {
        if (component instanceof Container) {
            return Arrays.stream(((Container) component).getComponents())
                .flatMap(ImageJDriver::within);
        }
        return Stream.of(component);
    }

    private static String encode(String text) {
        return Base64.getEncoder().encodeToString(
            Objects.toString(text, "").getBytes(StandardCharsets.UTF_8));
    }
}
