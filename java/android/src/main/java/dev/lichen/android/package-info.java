/**
 * Android's ways to a model and a picture: {@link dev.lichen.android.Assets}, {@link
 * dev.lichen.android.Descriptors} and {@link dev.lichen.android.Bitmaps}. All else is in {@link
 * dev.lichen}.
 */
package dev.lichen.android;
