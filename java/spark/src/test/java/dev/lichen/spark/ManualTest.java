package dev.lichen.spark;

import static dev.lichen.spark.LocalSpark.ROOT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.ml.param.Param;
import org.junit.jupiter.api.Test;

class ManualTest {
    @Test
    void itQuotesTheRecipeThatIsTested() throws IOException {
        String source = read("examples/spark/Recipe.java");
        String recipe =
            StringUtils.substringBetween(source, "// recipe:begin\n", "    // recipe:end");
        String quoted =
            StringUtils.substringBetween(read("docs/spark.md"), "```java\nprivate", "```");
        assertEquals(recipe.replaceAll("(?m)^    ", ""), "private" + quoted);
    }

    @Test
    void itAndPySparkHaveEveryParameter() throws IOException {
        String manual = read("docs/spark.md");
        String python = read("java/spark/src/main/python/dev/lichen/spark/__init__.py");
        for (Param<?> param : new LichenTransformer().params()) {
            assertTrue(manual.contains("`" + param.name() + "`"), param.name());
            assertTrue(python.contains(param.name() + " = _param("), param.name());
        }
    }

    private static String read(String path) throws IOException {
        return new String(Files.readAllBytes(ROOT.resolve(path)), StandardCharsets.UTF_8);
    }
}
