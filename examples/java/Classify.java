import dev.lichen.Model;
import dev.lichen.Picture;
import dev.lichen.PictureRecipe;
import dev.lichen.Tensor;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import javax.imageio.ImageIO;

/** Prints the best class of a picture: java -cp lichen.jar Classify.java MODEL PICTURE */
public final class Classify {
    private Classify() {}

    public static void main(String[] arguments) throws IOException {
        System.setProperty("java.awt.headless", "true");
        BufferedImage stored = ImageIO.read(new File(arguments[1]));
        if (stored == null) {
            throw new IOException(arguments[1] + " is no picture that ImageIO can read");
        }
        int width = stored.getWidth();
        int height = stored.getHeight();
        // getRGB would brighten a grey picture, which drawing leaves as it is.
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        image.getGraphics().drawImage(stored, 0, 0, null);
        int[] argb = image.getRGB(0, 0, width, height, null, 0, width);

        try (Model model = Model.open(arguments[0])) {
            Picture picture = Picture.ofArgb(argb, width, height);
            Tensor input = picture.toTensor(PictureRecipe.plain(), model.inputs().get(0));
            float[] scores = model.run(input).get(0).floats();

            int best = 0;
            for (int i = 1; i < scores.length; i++) {
                if (scores[i] > scores[best]) {
                    best = i;
                }
            }
            System.out.println("class " + best + " has the score " + scores[best]);
        }
    }
}
