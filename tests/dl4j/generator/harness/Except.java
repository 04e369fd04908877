import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Leaves a case out of the releases that cannot run it. */
@Retention(RetentionPolicy.RUNTIME)
@interface Except {
    Release[] in();

    String because();
}
