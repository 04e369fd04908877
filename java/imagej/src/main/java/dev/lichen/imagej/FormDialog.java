package dev.lichen.imagej;

import ij.IJ;
import ij.Prefs;
import ij.WindowManager;
import ij.gui.GenericDialog;
import ij.io.SaveDialog;
import java.awt.Button;
import java.awt.Checkbox;
import java.awt.Choice;
import java.awt.Font;
import java.awt.TextArea;
import java.awt.TextField;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A {@link Form} on the screen. It opens with what was last accepted under its title. */
final class FormDialog {
    private static final Map<String, String> LAST_VALUES = new ConcurrentHashMap<>();
    private static final int SHORT_COLUMNS = 20;
    private static final int PATH_COLUMNS = 36;
    private static final int SOURCE_ROWS = 12;
    private static final int SOURCE_COLUMNS = 76;

    private final GenericDialog dialog;
    private final Form form;
    private final Map<String, Supplier<String>> readers = new LinkedHashMap<>();

    FormDialog(String title, Form form) {
        dialog = new GenericDialog(title);
        this.form = form;
        for (Field field : form.fields()) {
            readers.put(field.key,
                add(field, LAST_VALUES.getOrDefault(memoryKey(field), field.defaultValue)));
        }
    }

    /** For what goes below the fields. */
    GenericDialog window() {
        return dialog;
    }

    /** What the fields hold now. */
    Values values() {
        Map<String, String> texts = new LinkedHashMap<>();
        readers.forEach((key, reader) -> texts.put(key, reader.get()));
        return new Values(texts);
    }

    /** Waits for the user. Cancel, or No to replacing a file, gives null. */
    Values show() {
        dialog.showDialog();
        if (dialog.wasCanceled()) {
            return null;
        }
        Values values = values();
        form.fields().forEach(field -> LAST_VALUES.put(memoryKey(field), values.text(field.key)));
        return form.fields().stream().allMatch(field -> mayWrite(field, values)) ? values : null;
    }

    private boolean mayWrite(Field field, Values values) {
        if (field.kind != Field.Kind.OUTPUT_FILE || !values.has(field.key)) {
            return true;
        }
        Path path = values.path(field.key);
        return !Files.exists(path)
            || IJ.showMessageWithCancel(dialog.getTitle(), "Replace " + path + "?");
    }

    private String memoryKey(Field field) {
        return dialog.getTitle() + "/" + field.key;
    }

    private Supplier<String> add(Field field, String value) {
        switch (field.kind) {
            case CHECKBOX:
                dialog.addCheckbox(field.label, value.equals(Field.CHECKED));
                Checkbox box = (Checkbox) dialog.getCheckboxes().lastElement();
                return () -> box.getState() ? Field.CHECKED : Field.UNCHECKED;
            case CHOICE:
                return addChoice(field, field.choices.toArray(new String[0]), value);
            case OPEN_IMAGE:
                String[] titles = WindowManager.getImageTitles();
                return addChoice(field, titles.length > 0 ? titles : new String[] {""}, value);
            case CHOICES:
                return addCheckboxes(field, value);
            case LINES:
                dialog.addMessage(field.label);
                dialog.addTextAreas(value, null, SOURCE_ROWS, SOURCE_COLUMNS);
                TextArea area = dialog.getTextArea1();
                area.setFont(
                    new Font(Font.MONOSPACED, Font.PLAIN, (int) (12 * Prefs.getGuiScale())));
                return area::getText;
            case INPUT_FILE:
            case OUTPUT_FILE:
                dialog.addFileField(field.label, value, PATH_COLUMNS);
                break;
            default:
                dialog.addStringField(field.label, value, SHORT_COLUMNS);
                break;
        }
        TextField text = (TextField) dialog.getStringFields().lastElement();
        if (field.kind == Field.Kind.OUTPUT_FILE) {
            browseToSave(field, text);
        }
        return text::getText;
    }

    /** ImageJ's Browse button picks only files that exist. */
    private static void browseToSave(Field field, TextField text) {
        Button browse = (Button) text.getParent().getComponent(1);
        Arrays.stream(browse.getActionListeners()).forEach(browse::removeActionListener);
        browse.addActionListener(event -> {
            SaveDialog chooser =
                new SaveDialog(field.label, new File(text.getText()).getName(), null);
            if (chooser.getFileName() != null) {
                text.setText(chooser.getDirectory() + chooser.getFileName());
            }
        });
    }

    private Supplier<String> addChoice(Field field, String[] items, String value) {
        dialog.addChoice(field.label, items, value);
        return ((Choice) dialog.getChoices().lastElement())::getSelectedItem;
    }

    private Supplier<String> addCheckboxes(Field field, String value) {
        int count = field.choices.size();
        boolean[] states = new boolean[count];
        for (int i = 0; i < count; i++) {
            states[i] = Arrays.asList(value.split(",")).contains(field.choices.get(i));
        }
        dialog.addCheckboxGroup((count + 1) / 2, 2, field.choices.toArray(new String[0]), states);
        Vector<?> boxes = dialog.getCheckboxes();
        int first = boxes.size() - count;
        return ()
                   -> IntStream.range(0, count)
                          .filter(i -> ((Checkbox) boxes.get(first + i)).getState())
                          .mapToObj(field.choices::get)
                          .collect(Collectors.joining(","));
    }
}
