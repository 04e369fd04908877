package dev.lichen;

import static dev.lichen.Fixtures.assertClose;
import static dev.lichen.Fixtures.assertFails;
import static dev.lichen.Fixtures.assertThrown;
import static dev.lichen.Fixtures.floats;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.lichen.LichenException.Code;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RunningTest {
    private final Model adder = Model.open(Onnx.adder());

    @AfterEach
    void close() {
        adder.close();
    }

    private static Map<String, Tensor> named(Tensor a, Tensor b) {
        Map<String, Tensor> inputs = new HashMap<>();
        inputs.put("a", a);
        inputs.put("b", b);
        return inputs;
    }

    private static Tensor filled(int count, float value) {
        float[] elements = new float[count];
        Arrays.fill(elements, value);
        return Tensor.of(elements);
    }

    private static Outputs runLoop(Session session, long turns) {
        return session.run(Tensor.of(new long[] {turns}).reshape(), floats(0), floats(1));
    }

    @Test
    void outputsOutliveLaterRunsAndTheModel() {
        Outputs first = adder.run(floats(1, 2), floats(10, 20));
        adder.run(named(floats(3, 4), floats(0, 0)));
        adder.close();
        assertClose(floats(22, 44), first.get("twice"));
        assertThrown(IllegalArgumentException.class, "among [twice]", () -> first.get("thrice"));
    }

    @Test
    void anIntermediateValueMayBeAskedFor() {
        Map<String, Tensor> inputs = named(floats(1), floats(2));
        assertClose(floats(3), adder.run(inputs, singletonList("sum")).get("sum"));
        assertEquals(singletonList("twice"), adder.run(inputs).names());
        assertThrown(LichenException.class, "nil", () -> adder.run(inputs, singletonList("nil")));
        assertClose(floats(6), adder.run(floats(1), floats(2)).get(0));
    }

    @Test
    void anInputOfAnEarlierRunIsNotUsedAgain() {
        adder.run(floats(1), floats(2));
        assertFails(Code.INPUT, "'b'", () -> adder.run(singletonMap("a", floats(1))));
        assertFails(Code.INPUT, "[a, b]", () -> adder.run(floats(1)));
    }

    @Test
    void aFailedRunLeavesTheModelUsable() {
        assertFails(Code.INPUT, "float64", () -> adder.run(floats(1), Tensor.of(new double[1])));
        assertThrown(NullPointerException.class, "'b'", () -> adder.run(floats(1), null));
        assertThrows(LichenException.class, () -> adder.run(floats(1, 2), floats(1, 2, 3)));
        assertClose(floats(6), adder.run(floats(1), floats(2)).get(0));
    }

    @Test
    void threadsGetTheirOwnResultsAsShapesChange() {
        IntStream.range(0, 4000).parallel().forEach(turn -> {
            int count = 1 + turn % 50 * 40;
            Tensor twice = adder.run(filled(count, turn), floats(1)).get(0);
            assertClose(filled(count, 2 * (turn + 1)), twice);
        });
    }

    @Test
    void buffersAreReadAndWrittenInPlace() {
        FloatBuffer input = Fixtures.direct(8).asFloatBuffer();
        ByteBuffer output = Fixtures.direct(16);
        Tensor wrapped = Tensor.wrap(input);
        Session session = adder.newSession();
        output.position(4);
        session.bindOutput(0, output);
        for (int turn = 1; turn < 3; turn++) {
            input.put(0, turn).put(1, -turn);
            assertClose(floats(4 * turn, -4 * turn), session.run(wrapped, wrapped).get(0));
            assertEquals(-4 * turn, output.getFloat(8));
        }
        assertThrown(LichenException.class, "12", () -> session.run(filled(4, 0), floats(0)));
        session.bindOutput(0, null);
        assertClose(floats(2, 2), session.run(floats(0, 0), floats(1)).get(0));
        assertEquals(-8, output.getFloat(8));
        assertThrown(IllegalArgumentException.class, "read-only",
            () -> session.bindOutput(0, output.asReadOnlyBuffer()));
    }

    @Test
    void recurrentStateGoesOnAsInDl4j() throws IOException {
        Path fixtures = Fixtures.DL4J.resolve("1.0.0-beta7");
        Map<String, Tensor> saved = Fixtures.tensors(fixtures.resolve("lstm_stream.npz"));
        try (Model model =
                 Model.open(fixtures.resolve("lstm_stream.zip"), new Options().stream(true))) {
            assertTrue(model.isStateful());
            for (int round = 0; round < 2; round++) {
                for (String call : Arrays.asList("call0", "call1", "call2")) {
                    model.newSession().run(saved.get("call0_input0"));
                    Tensor output = model.run(saved.get(call + "_input0")).get(0);
                    assertClose(saved.get(call + "_output0"), output);
                }
                model.resetState();
            }
        }
    }

    @Test
    void signaturesShareASessionsState() {
        try (Model bank = Model.open(Fixtures.BANK); Session session = bank.newSession()) {
            assertEquals("interest", bank.signatures().get(1).name());
            assertClose(floats(11, 22), session.run(floats(1, 2)).get(0));
            session.selectSignature("interest");
            assertClose(floats(22, 44), session.run(floats(2).reshape()).get("after"));
            assertThrown(LichenException.class, "loan", () -> session.selectSignature("loan"));
            session.selectSignature("deposit");
            assertClose(floats(23, 46), session.run(floats(1, 2)).get(0));
        }
    }

    @Test
    void anEndlessRunIsCancelled() throws InterruptedException {
        try (Model model = Model.open(Onnx.loop()); Session session = model.newSession()) {
            CompletableFuture<Outputs> run =
                CompletableFuture.supplyAsync(() -> runLoop(session, Long.MAX_VALUE));
            while (!run.isDone()) {
                session.cancel();
                Thread.sleep(1);
            }
            Throwable cause = assertThrows(ExecutionException.class, run::get).getCause();
            assertEquals(Code.CANCELLED, ((LichenException) cause).code());

            session.setStopped(true);
            assertFails(Code.CANCELLED, "cancel", () -> runLoop(session, 3));
            session.setStopped(false);
            assertClose(floats(3), runLoop(session, 3).get(0));
        }
    }

    @Test
    void closingAModelClosesItsSessions() {
        Session session = adder.newSession();
        adder.close();
        adder.close();
        session.cancel();
        assertThrown(
            IllegalStateException.class, "closed", () -> session.run(floats(1), floats(1)));
        assertThrown(IllegalStateException.class, "closed", () -> adder.run(floats(1), floats(1)));
        assertThrown(IllegalStateException.class, "closed", adder::newSession);
        assertEquals("a", adder.inputs().get(0).name());
    }

    @Test
    void memoryUseCountsOpenSessions() {
        Session session = adder.newSession();
        session.run(filled(1 << 20, 1), floats(1));
        // There is a copy of the input, and the output.
        assertTrue(adder.memoryUse().sessionBytes() >= 8 << 20);
        session.close();
        assertEquals(0, adder.memoryUse().sessionBytes());
        assertTrue(adder.memoryUse().modelBytes() >= Onnx.adder().length);
    }

    @Test
    void aProfileListsTheSteps() {
        Session session = adder.newSession();
        session.setProfiling(true);
        assertArrayEquals(new float[] {6}, session.run(floats(1), floats(2)).get(0).floats());
        assertEquals("map", session.steps().get(0).kernel());
        assertEquals(1, session.steps().get(0).calls());
        assertEquals(Optional.empty(), session.steps().get(0).reason());
    }
}
