/** Scores the columns of a Spark DataFrame: see {@link dev.lichen.spark.LichenTransformer}. */
package dev.lichen.spark;
