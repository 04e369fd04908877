package dev.lichen;

import static dev.lichen.Expression.constant;
import static dev.lichen.Fixtures.assertSamples;
import static dev.lichen.Fixtures.nearest;

import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
    private static final Pixels NOISE = Fixtures.noise(ImageSpec.of(ElementType.UINT8, 23, 17));
    private static final Expression A = Expression.pixel();

    private static void check(Expression expression, Fixtures.SampleRule expected) {
        assertSamples(expected, Filters.expression(expression).apply(NOISE), 1e-5);
    }

    private static void check(Expression expression, DoubleUnaryOperator expected) {
        check(expression, (x, y, z, band) -> expected.applyAsDouble(NOISE.get(x, y)));
    }

    private static double at(int x, int y) {
        return nearest(NOISE, x, y, 0, 0);
    }

    @Test
    void arithmeticIsJavas() {
        check(A.plus(1).times(A.minus(-2.5e-3)).dividedBy(4), a -> (a + 1) * (a + 2.5e-3) / 4);
        check(A.negate().mod(7), a -> Math.floorMod(-(int) a, 7));
        check(constant(-2).pow(2).plus(A.pow(0.5)), a -> 4 + Math.sqrt(a));
        check(A.min(200).max(50), a -> Math.max(Math.min(a, 200), 50));
        check(A.clip(Double.NEGATIVE_INFINITY, 9), a -> Math.min(a, 9));
        check(Expression.hypot(A, constant(3)), a -> Math.hypot(a, 3));
        check(Expression.atan2(A, constant(-3)), a -> Math.atan2(a, -3));
    }

    @Test
    void functionsAreJavas() {
        Expression small = A.minus(128).dividedBy(128);
        check(small.abs().sqrt(), a -> Math.sqrt(Math.abs(a / 128 - 1)));
        check(small.sign(), a -> Math.signum(a - 128));
        check(small.floor().plus(small.ceil()),
            a -> Math.floor(a / 128 - 1) + Math.ceil(a / 128 - 1));
        check(A.dividedBy(2).round(), a -> Math.rint(a / 2));
        check(small.exp().plus(1).log(), a -> Math.log1p(Math.exp(a / 128 - 1)));
        check(small.sin().minus(small.cos()), a -> Math.sin(a / 128 - 1) - Math.cos(a / 128 - 1));
        check(small.tan().tanh(), a -> Math.tanh(Math.tan(a / 128 - 1)));
    }

    @Test
    void comparisonsChoose() {
        Expression isMiddling = A.atLeast(50).and(A.atMost(100)).or(A.equalTo(0));
        check(Expression.where(isMiddling, A, constant(-1)),
            a -> a >= 50 && a <= 100 || a == 0 ? a : -1);
        check(A.lessThan(99).not().plus(A.greaterThan(200)),
            a -> (a < 99 ? 0 : 1) + (a > 200 ? 1 : 0));
        check(A.plus(Double.NaN).isNaN(), a -> 1);
    }

    @Test
    void placesAreThoseOfTheWholeImage() {
        Expression place = Expression.x().plus(Expression.y().times(Expression.width()));
        check(place.plus(Expression.z()).minus(Expression.height()),
            (x, y, z, band) -> x + y * 23 - 17);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "opencl"})
    void aWindowKnowsItsOffsets(String device) {
        Expression weighted = A.minus(A.centre()).times(Expression.dx().plus(Expression.dy()));
        Fixtures.SampleRule expected = (x, y, z, band) -> {
            double sum = 0;
            for (int dy = -1; dy <= 1; dy++) {
                for (int dx = -2; dx <= 2; dx++) {
                    sum += (at(x + dx, y + dy) - at(x, y)) * (dx + dy);
                }
            }
            return sum;
        };
        Filter filter = Filters.expression(weighted.windowSum(2, 1));
        assertSamples(expected, filter.apply(NOISE, new Options().device(device)), 1e-5);
    }

    @Test
    void aLoopInJavaMakesALongSum() {
        Expression sum = constant(0);
        for (int tap = 0; tap < 441; tap++) {
            sum = sum.plus(A.at(tap % 21 - 10, tap / 21 - 10));
        }
        check(sum.dividedBy(441).minus(A.windowMean(10, 10)).abs().lessThan(1e-3), a -> 1);
    }

    @Test
    void aValueThatIsUsedTwiceIsWrittenOnce() {
        Expression doubled = A;
        for (int turn = 0; turn < 60; turn++) {
            doubled = doubled.plus(doubled);
        }
        check(doubled, a -> a * 0x1p60);
    }

    @Test
    void aTableIsLookedUp() {
        Tensor table = Tensor.of(new int[] {5, 6, 7, 8}, 2, 2);
        check(Expression.lookUp(table, constant(1), A.greaterThan(99)), a -> a > 99 ? 8 : 7);
    }

    @Test
    void resultsBecomeBands() {
        Pixels colour = Fixtures.noise(ImageSpec.of(ElementType.UINT16, 9, 4).withBands(3));
        Pixels swapped = Filters.expression(A.band(2), A.band(1), A.band(0)).apply(colour);
        assertSamples((x, y, z, band) -> colour.get(x, y, 0, 2 - band), swapped, 0);
    }
}
