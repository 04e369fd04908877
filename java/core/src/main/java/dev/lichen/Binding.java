package dev.lichen;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.function.Function;

/**
 * Tells the library, as it loads, what {@link Native} and its methods are called now, after any
 * relocating and minifying. java/native/on_load.c is the other end.
 */
final class Binding {
    private static final String PROPERTY = "lichen.binding";

    private Binding() {}

    /** The caller holds the JVM-wide lock. */
    static void during(Runnable load) {
        System.setProperty(PROPERTY, describe());
        try {
            load.run();
        } finally {
            System.clearProperty(PROPERTY);
        }
    }

    static boolean isDone() {
        try {
            Native.addressOf(ByteBuffer.allocateDirect(1));
            return true;
        } catch (UnsatisfiedLinkError unbound) {
            return false;
        }
    }

    private static String describe() {
        StringBuilder lines = new StringBuilder(Lichen.VERSION);
        lines.append('\n').append(Native.class.getName().replace('.', '/'));
        for (Method method : Native.class.getDeclaredMethods()) {
            if (Modifier.isNative(method.getModifiers())) {
                lines.append('\n').append(method.getName());
                lines.append('\n').append(spell(method, Binding::descriptor));
                lines.append('\n').append(spell(method, Binding::outline));
            }
        }
        return lines.toString();
    }

    private static String spell(Method method, Function<Class<?>, String> spellType) {
        StringBuilder text = new StringBuilder("(");
        for (Class<?> parameter : method.getParameterTypes()) {
            text.append(spellType.apply(parameter));
        }
        return text.append(')').append(spellType.apply(method.getReturnType())).toString();
    }

    /** An array class's name is a bracket and its element's descriptor. */
    private static String descriptor(Class<?> type) {
        if (type == void.class) {
            return "V";
        }
        return Array.newInstance(type, 0).getClass().getName().substring(1).replace('.', '/');
    }

    /** An optimiser may narrow a parameter to the one class that it is ever given. */
    private static String outline(Class<?> type) {
        if (type == void.class) {
            return "V";
        }
        return type.isPrimitive() ? descriptor(type) : "L";
    }
}
