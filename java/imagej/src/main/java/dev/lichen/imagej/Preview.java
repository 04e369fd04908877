package dev.lichen.imagej;

import ij.CompositeImage;
import ij.IJ;
import ij.ImagePlus;
import ij.ImageStack;
import ij.gui.GenericDialog;
import ij.gui.ImageRoi;
import ij.gui.MultiLineLabel;
import ij.gui.Overlay;
import ij.process.ImageProcessor;
import java.awt.Checkbox;
import java.awt.Dimension;
import java.awt.EventQueue;
import java.awt.Rectangle;
import java.io.IOException;
import java.util.Collections;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Follows a dialog's fields on a thread of its own: it states the result's size or what is wrong,
 * and draws the result over the image, whose pixels and Undo are untouched.
 */
final class Preview implements AutoCloseable {
    private static final int NOTE_LINES = 3;

    private final ImagePlus image;
    private final Operation operation;
    private final FormDialog dialog;
    private final Checkbox isWanted;
    private final MultiLineLabel note;
    private final Overlay ownOverlay;
    private final boolean hidesOverlay;
    private final ExecutorService worker = Executors.newSingleThreadExecutor();
    private Future<?> pending;

    Preview(ImagePlus image, Operation operation, FormDialog dialog) {
        this.image = image;
        this.operation = operation;
        this.dialog = dialog;
        ownOverlay = image.getOverlay();
        hidesOverlay = image.getHideOverlay();
        GenericDialog window = dialog.window();
        window.addCheckbox("Preview", false);
        isWanted = (Checkbox) window.getCheckboxes().lastElement();
        window.addMessage(String.join("\n", Collections.nCopies(NOTE_LINES, " ")));
        note = (MultiLineLabel) window.getMessage();
        window.addDialogListener((source, event) -> {
            if (event != null) {
                refresh();
            }
            return true;
        });
    }

    /** Cancels what is under way, and begins again with what the fields hold. */
    synchronized void refresh() {
        if (worker.isShutdown()) {
            return;
        }
        if (pending != null) {
            pending.cancel(true);
        }
        Values values = dialog.values();
        boolean draws = isWanted.getState();
        pending = worker.submit(() -> update(values, draws));
    }

    @Override
    public synchronized void close() {
        worker.shutdownNow();
        draw(null);
    }

    private void update(Values values, boolean draws) {
        try (Job job = operation.open(values)) {
            if (ImageCommand.isInPlace(operation, values)) {
                InPlace filter = new InPlace(image, job);
                publish("Changes the image, on " + job.tiling().device() + ".",
                    draws ? filtered(filter) : null);
                return;
            }
            boolean asFloats = values.has(ImageCommand.FLOAT);
            NewImage whole = new NewImage(image, job, values.has(ImageCommand.STACK), asFloats);
            String text = "Writes samples, and makes no image.";
            if (!values.has(ImageCommand.SAMPLES)) {
                whole.requireRoom();
                text = "Makes a new image, on " + job.tiling().device() + ".\n" + whole.describe();
            }
            publish(text, null);
            if (draws) {
                publish(text,
                    firstBand(new NewImage(image, job, false, asFloats).run(operation, values)));
            }
        } catch (RuntimeException | IOException | OutOfMemoryError failure) {
            publish(Messages.describe(failure), null);
        }
    }

    private ImageRoi filtered(InPlace filter) throws IOException {
        int[] planes = InPlace.shownPlanes(image);
        if (planes.length == 1) {
            ImageProcessor copy = image.getProcessor().duplicate();
            filter.filter(copy, 0, 1);
            return new ImageRoi(0, 0, copy.convertToRGB());
        }
        ImageStack copies = image.createEmptyStack();
        for (int i = 0; i < planes.length; i++) {
            ImageProcessor copy = image.getStack().getProcessor(planes[i]).duplicate();
            filter.filter(copy, i, planes.length);
            copies.addSlice(copy);
        }
        CompositeImage channels = new CompositeImage(new ImagePlus("", copies), IJ.COMPOSITE);
        channels.setLuts(image.getLuts());
        return new ImageRoi(0, 0, channels.getBufferedImage());
    }

    private ImageRoi firstBand(ImagePlus result) {
        int slice = (image.getZ() - 1) * result.getNSlices() / image.getNSlices() + 1;
        ImageProcessor plane = result.getStack().getProcessor(result.getStackIndex(1, slice, 1));
        plane.resetMinAndMax();
        Rectangle bounds = Selection.boundsOf(image);
        return new ImageRoi(
            bounds.x, bounds.y, plane.convertToByte(true).resize(bounds.width, bounds.height));
    }

    /** Work that has been cancelled shows nothing. */
    private synchronized void publish(String text, ImageRoi picture) {
        if (!Thread.currentThread().isInterrupted()) {
            draw(picture);
            EventQueue.invokeLater(() -> say(text));
        }
    }

    private void say(String text) {
        note.setText(Messages.wrap(text));
        GenericDialog window = dialog.window();
        note.invalidate();
        // The dialog only grows, so that it does not jump about while one types.
        Dimension needed = window.getPreferredSize();
        window.setSize(
            Math.max(window.getWidth(), needed.width), Math.max(window.getHeight(), needed.height));
        window.validate();
    }

    private void draw(ImageRoi picture) {
        Overlay overlay = picture == null ? ownOverlay : new Overlay(picture);
        if (image.getOverlay() != overlay) {
            image.setOverlay(overlay);
            image.setHideOverlay(picture == null && hidesOverlay);
        }
    }
}
