package org.example;

import dev.lichen.Expression;
import dev.lichen.Filter;
import dev.lichen.Filters;
import dev.lichen.imagej.FilterCommand;
import dev.lichen.imagej.Form;
import dev.lichen.imagej.Values;

/**
 * Smooths without blurring edges: each pixel becomes the mean of the neighbours that are like it.
 */
public final class SigmaFilter extends FilterCommand {
    public SigmaFilter() {
        super("Sigma Filter");
    }

    @Override
    protected void declare(Form form) {
        form.addNumber("radius", "Radius (pixels)", 2);
        form.addNumber("tolerance", "Tolerance (levels)", 20);
    }

    @Override
    protected Filter filter(Values values) {
        int radius = values.integer("radius");
        double tolerance = values.number("tolerance");
        if (tolerance < 0) {
            throw new IllegalArgumentException("the tolerance cannot be negative");
        }
        Expression pixel = Expression.pixel();
        Expression isAlike = pixel.minus(pixel.centre()).abs().atMost(tolerance);
        Expression sum = pixel.times(isAlike).windowSum(radius, radius);
        return Filters.expression(sum.dividedBy(isAlike.windowSum(radius, radius)));
    }
}
