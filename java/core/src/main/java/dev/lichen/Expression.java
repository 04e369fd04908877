package dev.lichen;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * A value at each pixel, built in Java and run by lichen's own kernels on the CPU or a GPU.
 *
 * <pre>{@code
 * Expression a = Expression.pixel();
 * Expression slope = a.at(1, 0).minus(a.at(-1, 0)).dividedBy(2);
 * Pixels result = Filters.expression(slope).apply(image, new Options().device("auto"));
 * }</pre>
 *
 * <p>Your code runs once, to build the formula, so it may have loops and methods. lichen works out
 * the halo. Pixels are computed in float32, and a comparison gives 1 or 0. docs/own-filters.md has
 * the rules and the limits.
 */
public final class Expression {
    /** The text in lichen's language, with a {@code %s} for each operand, after any table. */
    final String form;
    final List<Expression> operands;
    final Tensor table;

    private Expression(String form, Tensor table, Expression... operands) {
        this.form = form;
        this.table = table;
        this.operands = Arrays.asList(operands.clone());
        this.operands.forEach(operand -> Objects.requireNonNull(operand, "an operand is null"));
    }

    /** The input's sample. An expression of it applies to each band in turn. */
    public static Expression pixel() {
        return of("a");
    }

    /** The same number everywhere. */
    public static Expression constant(double number) {
        if (Double.isNaN(number)) {
            return of("nan");
        }
        return of("(" + Double.toString(number).replace("Infinity", "inf") + ")");
    }

    /** The pixel's column in the whole image. */
    public static Expression x() {
        return of("x");
    }

    /** Its row. */
    public static Expression y() {
        return of("y");
    }

    /** Its slice. */
    public static Expression z() {
        return of("z");
    }

    /** The image's width. */
    public static Expression width() {
        return of("width");
    }

    /** The image's height. */
    public static Expression height() {
        return of("height");
    }

    /** Within a window, how far right of its middle the visited pixel is. */
    public static Expression dx() {
        return of("dx");
    }

    /** Within a window, how far below its middle the visited pixel is. */
    public static Expression dy() {
        return of("dy");
    }

    /** An element of a table, by an index for each axis. One that varies is held within it. */
    public static Expression lookUp(Tensor table, Expression... indices) {
        String places = String.join(", ", Collections.nCopies(indices.length, "%s"));
        return new Expression(
            "%s[" + places + "]", Objects.requireNonNull(table, "table"), indices);
    }

    /** {@code then} where the condition is not 0, and {@code otherwise} where it is. */
    public static Expression where(Expression condition, Expression then, Expression otherwise) {
        return of("where(%s, %s, %s)", condition, then, otherwise);
    }

    /** The angle of a vector, in radians. */
    public static Expression atan2(Expression y, Expression x) {
        return of("atan2(%s, %s)", y, x);
    }

    /** The length of a vector. */
    public static Expression hypot(Expression x, Expression y) {
        return of("hypot(%s, %s)", x, y);
    }

    /** This value at a neighbour, to the right and below. Past the edges, the nearest repeats. */
    public Expression at(int right, int down) {
        return of("%s[" + right + ", " + down + "]", this);
    }

    /** This value in one band, counting from 0. */
    public Expression band(int index) {
        return of("band(%s, " + index + ")", this);
    }

    /** Within a window, this value at its middle. */
    public Expression centre() {
        return of("centre(%s)", this);
    }

    /** The sum of this value over a window. Radii of 2 make it 5x5. */
    public Expression windowSum(int across, int down) {
        return window("sum", across, down);
    }

    /** The mean of this value over a window. Radii of 2 make it 5x5. */
    public Expression windowMean(int across, int down) {
        return window("mean", across, down);
    }

    /** The lowest of this value over a window. Radii of 2 make it 5x5. */
    public Expression windowMin(int across, int down) {
        return window("min", across, down);
    }

    /** The highest of this value over a window. Radii of 2 make it 5x5. */
    public Expression windowMax(int across, int down) {
        return window("max", across, down);
    }

    /** The variance of this value over a window. Radii of 2 make it 5x5. */
    public Expression windowVariance(int across, int down) {
        return window("variance", across, down);
    }

    /** The sum. */
    public Expression plus(Expression other) {
        return of("%s + %s", this, other);
    }

    /** The sum. */
    public Expression plus(double other) {
        return plus(constant(other));
    }

    /** The difference. */
    public Expression minus(Expression other) {
        return of("%s - %s", this, other);
    }

    /** The difference. */
    public Expression minus(double other) {
        return minus(constant(other));
    }

    /** The product. */
    public Expression times(Expression other) {
        return of("%s * %s", this, other);
    }

    /** The product. */
    public Expression times(double other) {
        return times(constant(other));
    }

    /** The quotient. */
    public Expression dividedBy(Expression other) {
        return of("%s / %s", this, other);
    }

    /** The quotient. */
    public Expression dividedBy(double other) {
        return dividedBy(constant(other));
    }

    /** The remainder, which has the divisor's sign. */
    public Expression mod(Expression other) {
        return of("%s %% %s", this, other);
    }

    /** The remainder, which has the divisor's sign. */
    public Expression mod(double other) {
        return mod(constant(other));
    }

    /** This to a power. */
    public Expression pow(Expression other) {
        return of("pow(%s, %s)", this, other);
    }

    /** This to a power. */
    public Expression pow(double other) {
        return pow(constant(other));
    }

    /** The lower of the two; NaN wins. */
    public Expression min(Expression other) {
        return of("min(%s, %s)", this, other);
    }

    /** The lower of the two; NaN wins. */
    public Expression min(double other) {
        return min(constant(other));
    }

    /** The higher of the two; NaN wins. */
    public Expression max(Expression other) {
        return of("max(%s, %s)", this, other);
    }

    /** The higher of the two; NaN wins. */
    public Expression max(double other) {
        return max(constant(other));
    }

    /** Whether this is lower. */
    public Expression lessThan(Expression other) {
        return of("%s < %s", this, other);
    }

    /** Whether this is lower. */
    public Expression lessThan(double other) {
        return lessThan(constant(other));
    }

    /** Whether this is lower or equal. */
    public Expression atMost(Expression other) {
        return of("%s <= %s", this, other);
    }

    /** Whether this is lower or equal. */
    public Expression atMost(double other) {
        return atMost(constant(other));
    }

    /** Whether this is higher. */
    public Expression greaterThan(Expression other) {
        return of("%s > %s", this, other);
    }

    /** Whether this is higher. */
    public Expression greaterThan(double other) {
        return greaterThan(constant(other));
    }

    /** Whether this is higher or equal. */
    public Expression atLeast(Expression other) {
        return of("%s >= %s", this, other);
    }

    /** Whether this is higher or equal. */
    public Expression atLeast(double other) {
        return atLeast(constant(other));
    }

    /** Whether the two are equal. */
    public Expression equalTo(Expression other) {
        return of("%s == %s", this, other);
    }

    /** Whether the two are equal. */
    public Expression equalTo(double other) {
        return equalTo(constant(other));
    }

    /** Whether neither is 0. */
    public Expression and(Expression other) {
        return of("%s && %s", this, other);
    }

    /** Whether either is not 0. */
    public Expression or(Expression other) {
        return of("%s || %s", this, other);
    }

    /** This, held between two numbers. */
    public Expression clip(double lowest, double highest) {
        return of("clip(%s, %s, %s)", this, constant(lowest), constant(highest));
    }

    /** Whether this is 0. */
    public Expression not() {
        return of("!%s", this);
    }

    /** This with the other sign. */
    public Expression negate() {
        return of("-%s", this);
    }

    /** Whether this is NaN. */
    public Expression isNaN() {
        return of("isnan(%s)", this);
    }

    /** The magnitude. */
    public Expression abs() {
        return of("abs(%s)", this);
    }

    /** -1, 0 or 1. */
    public Expression sign() {
        return of("sign(%s)", this);
    }

    /** Rounded down. */
    public Expression floor() {
        return of("floor(%s)", this);
    }

    /** Rounded up. */
    public Expression ceil() {
        return of("ceil(%s)", this);
    }

    /** Rounded to the nearest, with ties to even. */
    public Expression round() {
        return of("round(%s)", this);
    }

    /** The square root. */
    public Expression sqrt() {
        return of("sqrt(%s)", this);
    }

    /** e to this power. */
    public Expression exp() {
        return of("exp(%s)", this);
    }

    /** The natural logarithm. */
    public Expression log() {
        return of("log(%s)", this);
    }

    /** The sine, of radians. */
    public Expression sin() {
        return of("sin(%s)", this);
    }

    /** The cosine, of radians. */
    public Expression cos() {
        return of("cos(%s)", this);
    }

    /** The tangent, of radians. */
    public Expression tan() {
        return of("tan(%s)", this);
    }

    /** The hyperbolic tangent. */
    public Expression tanh() {
        return of("tanh(%s)", this);
    }

    /** The source, as {@link Filters#expression(String)} takes it. */
    @Override
    public String toString() {
        return new ExpressionWriter(this).source();
    }

    private Expression window(String statistic, int across, int down) {
        return of("window_" + statistic + "(%s, " + across + ", " + down + ")", this);
    }

    private static Expression of(String form, Expression... operands) {
        return new Expression(form, null, operands);
    }
}
