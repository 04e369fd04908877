import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.graph.AttentionVertex;
import org.deeplearning4j.nn.conf.layers.CapsuleLayer;
import org.deeplearning4j.nn.conf.layers.CapsuleStrengthLayer;
import org.deeplearning4j.nn.conf.layers.LearnedSelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.PrimaryCapsules;
import org.deeplearning4j.nn.conf.layers.RecurrentAttentionLayer;
import org.deeplearning4j.nn.conf.layers.SelfAttentionLayer;
import org.deeplearning4j.nn.weights.WeightInit;

/** Attention and capsules, which DL4J defines as SameDiff graphs. */
final class AttentionCases extends Layers {
    private static final Branches.Layout SEQUENCES = Branches.Layout.sequences(4, Masks.STEPS);

    public static Fixture selfAttention() {
        return selfAttentionTrial();
    }

    public static Fixture selfAttentionMasked() {
        return selfAttentionTrial().withMasks(Masks.ofSteps());
    }

    @Except(in = Release.M2_1, because = "the layer calls scatter_update wrongly")
    public static Fixture learnedAttention() {
        return learnedAttentionTrial();
    }

    @Except(in = Release.M2_1, because = "the layer calls scatter_update wrongly")
    public static Fixture learnedAttentionMasked() {
        return learnedAttentionTrial().withMasks(Masks.ofSteps());
    }

    public static Fixture recurrentAttention() {
        return recurrentAttentionTrial();
    }

    public static Fixture recurrentAttentionMasked() {
        return recurrentAttentionTrial().withMasks(Masks.ofSteps());
    }

    public static Fixture attentionVertex() {
        return attentionVertexTrial();
    }

    public static Fixture attentionVertexMasked() {
        return attentionVertexTrial().withMasks(Masks.ofSteps(), Masks.ofSteps(), Masks.ofSteps());
    }

    public static Fixture capsules() {
        return new Stack(Input.pictures(2, 5, 4))
            .add(new PrimaryCapsules.Builder(3, 2).kernelSize(3, 2).stride(2, 1).build())
            .add(new CapsuleLayer.Builder(5, 4, 3).build())
            .add(new CapsuleStrengthLayer.Builder().build(), loss())
            .trial();
    }

    public static Fixture capsuleOptions() {
        return new Branches(new Branches.Layout(Input.pictures(2, 4, 5), Branches::sequenceLoss))
            .add("relu",
                new PrimaryCapsules.Builder(3, 1)
                    .kernelSize(2, 3)
                    .stride(2, 2)
                    .padding(0, 1)
                    .useReLU()
                    .hasBias(false)
                    .build())
            .add("leaky",
                new PrimaryCapsules.Builder(4, 1)
                    .kernelSize(3, 2)
                    .stride(2, 2)
                    .convolutionMode(ConvolutionMode.Same)
                    .useLeakyReLU(0.2)
                    .build())
            .add("biased", new PrimaryCapsules.Builder(2, 1).kernelSize(3, 3).stride(1, 1).build(),
                new CapsuleLayer.Builder(3, 4, 2).hasBias(true).build())
            .trial()
            .untrainedIn(Release.BETA7); // Its gradient fails in a reshape.
    }

    private static Trial selfAttentionTrial() {
        return new Branches(SEQUENCES)
            .add("projected",
                new SelfAttentionLayer.Builder()
                    .nHeads(2)
                    .headSize(3)
                    .nOut(5)
                    .projectInput(true)
                    .build())
            .add("plain",
                new SelfAttentionLayer.Builder()
                    .nHeads(1)
                    .nIn(4)
                    .nOut(4)
                    .projectInput(false)
                    .build())
            .trial();
    }

    private static Trial learnedAttentionTrial() {
        return new Branches(SEQUENCES)
            .add("projected",
                new LearnedSelfAttentionLayer.Builder()
                    .nHeads(2)
                    .headSize(3)
                    .nQueries(4)
                    .nOut(5)
                    .projectInput(true)
                    .build())
            .add("plain",
                new LearnedSelfAttentionLayer.Builder()
                    .nHeads(1)
                    .nQueries(2)
                    .nIn(4)
                    .nOut(4)
                    .projectInput(false)
                    .build())
            .trial()
            .untrainedIn(Release.BETA4); // It keeps the size of its first batch.
    }

    private static Trial recurrentAttentionTrial() {
        return new Branches(SEQUENCES)
            .add("projected",
                new RecurrentAttentionLayer.Builder()
                    .nHeads(2)
                    .headSize(3)
                    .nOut(5)
                    .projectInput(true)
                    .build())
            .add("plain",
                new RecurrentAttentionLayer.Builder()
                    .nHeads(1)
                    .nIn(4)
                    .nOut(4)
                    .projectInput(false)
                    .hasBias(false)
                    .build())
            .trial();
    }

    private static Trial attentionVertexTrial() {
        var graph = new Graph();
        String queries = graph.input("queries", SEQUENCES.input());
        String keys = graph.input("keys", SEQUENCES.input());
        String values = graph.input("values", Input.sequences(3, Masks.STEPS));
        var projected = new AttentionVertex.Builder()
                            .nInQueries(4)
                            .nInKeys(4)
                            .nInValues(3)
                            .nHeads(2)
                            .headSize(3)
                            .nOut(5)
                            .projectInput(true)
                            .weightInit(WeightInit.XAVIER);
        var plain = new AttentionVertex.Builder()
                        .nInQueries(4)
                        .nInKeys(4)
                        .nInValues(4)
                        .nHeads(1)
                        .nOut(4)
                        .projectInput(false);
        graph.output(
            "projected", projected.build(), Branches.sequenceLoss(), queries, keys, values);
        graph.output("plain", plain.build(), Branches.sequenceLoss(), queries, keys,
            graph.layers("widened", values, lstm(4)));
        return graph.trial();
    }
}
