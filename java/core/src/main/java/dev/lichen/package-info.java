/**
 * Runs trained models and image filters, with nothing but this jar.
 *
 * <p>Begin at {@link dev.lichen.Model} for models, and at {@link dev.lichen.Filters} for images.
 * What the library refuses comes as a {@link dev.lichen.LichenException}.
 */
package dev.lichen;
