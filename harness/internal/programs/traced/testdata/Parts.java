// Tells the sink, over TCP, of all that may differ between two runs of a Java program.
import java.io.PrintStream;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.*;
import java.util.concurrent.*;
import sun.misc.Signal;

public class Parts {
    static long now() {
        return System.nanoTime() / 1000;
    }

    public static void main(String[] args) throws Exception {
        var wire = new PrintStream(new Socket("sink", 4000).getOutputStream(), true);
        var pool = Executors.newScheduledThreadPool(4);

        var turns = new StringBuffer();
        var takers = new ArrayList<Callable<Void>>();
        for (char name : "abcd".toCharArray()) {
            takers.add(() -> {
                for (int i = 0; i < 5; i++) {
                    Thread.sleep(10);
                    turns.append(name);
                }
                return null;
            });
        }
        pool.invokeAll(takers);
        wire.println("threads " + turns);

        long began = now();
        var ticks = new CountDownLatch(25);
        pool.scheduleAtFixedRate(ticks::countDown, 100, 100, TimeUnit.MILLISECONDS);
        ticks.await();
        pool.shutdown();
        wire.println("timer " + (now() - began));

        var caught = new CountDownLatch(1);
        Signal.handle(new Signal("USR1"), signal -> caught.countDown());
        began = now();
        var child = new ProcessBuilder("sh", "-c", "sleep 0.3; kill -USR1 $PPID; echo $$ at $(date +%s%N)").start();
        caught.await();
        wire.println("signal " + (now() - began));
        wire.println("child " + new String(child.getInputStream().readAllBytes()).trim());
        child.waitFor();

        // Set.of salts its order from the clock.
        System.gc();
        wire.println("order " + String.join("", Set.of("abcdefghijklmnop".split(""))) + " " + new Object().hashCode());
        wire.println("random " + (new Random().nextLong() >>> 1) + " " + Long.toHexString(new SecureRandom().nextLong()) + " " + UUID.randomUUID());
        wire.close();
        System.out.println("done");
    }
}
