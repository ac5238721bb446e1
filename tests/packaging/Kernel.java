/** Loads the libraries that are named, the last of which has examples/kernel.c, and runs that. */
public class Kernel {
    private static native int run();

    public static void main(String[] libraries) {
        for (String library : libraries) {
            System.loadLibrary(library);
        }
        System.exit(run());
    }
}
