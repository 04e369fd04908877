package dev.lichen.spark;

/** A row that the model cannot take. handleInvalid decides what becomes of it. */
final class InvalidRowException extends Exception {
    private static final long serialVersionUID = 1;

    InvalidRowException(String message) {
        super(message, null, false, false);
    }
}
