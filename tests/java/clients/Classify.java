import dev.lichen.Model;
import dev.lichen.Picture;
import dev.lichen.PictureRecipe;
import dev.lichen.Tensor;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageIO;

/** Takes a DL4J model, a picture and what to scale its samples by, and prints the scores. */
public final class Classify {
    public static void main(String[] arguments) throws IOException {
        BufferedImage image = ImageIO.read(new File(arguments[1]));
        int width = image.getWidth();
        int height = image.getHeight();
        int[] argb = image.getRGB(0, 0, width, height, null, 0, width);
        PictureRecipe recipe = PictureRecipe.dl4j().scale(Double.parseDouble(arguments[2]));
        try (Model model = Model.open(arguments[0])) {
            Picture picture = Picture.ofArgb(argb, width, height);
            Tensor input = picture.toTensor(recipe, model.inputs().get(0));
            System.out.println(Arrays.toString(model.run(input).get(0).floats()));
        }
    }
}
