import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Leaves a case out of the releases that cannot run it. */
@Retention(RetentionPolicy.RUNTIME)
@Repeatable(Except.Several.class)
@interface Except {
    Release[] in();

    String because();

    @Retention(RetentionPolicy.RUNTIME)
    @interface Several {
        Except[] value();
    }
}
