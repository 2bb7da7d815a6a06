import java.util.concurrent.locks.LockSupport;

public class Wait {
    public static void main(String[] args) throws Exception {
        long start = System.currentTimeMillis();
        Object lock = new Object();
        synchronized (lock) {
            lock.wait(20);
        }
        // A deadline that came at once would have this spin many times.
        int parks = 0;
        for (long deadline = System.currentTimeMillis() + 200; System.currentTimeMillis() < deadline; parks++) {
            LockSupport.parkUntil(deadline);
        }
        int year = java.time.Instant.ofEpochMilli(start).atZone(java.time.ZoneOffset.UTC).getYear();
        System.out.println(year + " " + (parks < 10) + " " + Runtime.getRuntime().availableProcessors());
    }
}
