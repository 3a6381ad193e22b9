// Tells the sink, over UDP, of all that may differ between two runs of a Mono program.
using System;
using System.Collections;
using System.Diagnostics;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;
using System.Threading;

static class Parts {
    static readonly UdpClient wire = new UdpClient("sink", 4000);

    const int SIG_BLOCK = 0, SIGUSR1 = 10;
    [DllImport("libc")] static extern IntPtr pthread_self();
    [DllImport("libc")] static extern int pthread_sigmask(int how, long[] set, long[] old);
    [DllImport("libc")] static extern int pthread_kill(IntPtr thread, int signal);
    [DllImport("libc")] static extern int sigwait(long[] set, out int signal);

    static void Say(string text) {
        var line = Encoding.ASCII.GetBytes(text + "\n");
        wire.Send(line, line.Length);
    }

    static void Main() {
        var turns = new StringBuilder();
        var threads = Array.ConvertAll("abcd".ToCharArray(), name => new Thread(() => {
            for (int i = 0; i < 5; i++) {
                Thread.Sleep(10);
                lock (turns) turns.Append(name);
            }
        }));
        foreach (var thread in threads) thread.Start();
        GC.Collect(); // which stops the threads
        foreach (var thread in threads) thread.Join();
        Say("threads " + turns);

        var watch = Stopwatch.StartNew();
        var ticks = new SemaphoreSlim(0);
        using (new Timer(_ => ticks.Release(), null, 100, 100)) {
            for (int i = 0; i < 25; i++) ticks.Wait();
        }
        Say("timer " + watch.Elapsed.Ticks / 10);

        // The signal goes to this thread alone, since Mono's own threads do not block it.
        var set = new long[16];
        set[0] = 1 << (SIGUSR1 - 1);
        pthread_sigmask(SIG_BLOCK, set, null);
        var self = pthread_self();
        watch.Restart();
        using (new Timer(_ => pthread_kill(self, SIGUSR1), null, 300, Timeout.Infinite)) {
            int caught;
            if (sigwait(set, out caught) != 0 || caught != SIGUSR1) throw new Exception("sigwait failed");
        }
        Say("signal " + watch.Elapsed.Ticks / 10);

        var child = Process.Start(new ProcessStartInfo("/bin/sh", "-c \"sleep 0.1; echo $$ at $(date +%s%N)\"") {
            UseShellExecute = false,
            RedirectStandardOutput = true,
        });
        Say("child " + child.StandardOutput.ReadToEnd().Trim());
        child.WaitForExit();

        // An object's hash comes from its address.
        var table = new Hashtable();
        foreach (var name in "abcdefghijklmnop") table[new object()] = name;
        var order = "";
        foreach (var name in table.Values) order += name;
        Say("order " + order + " " + (uint)table.GetHashCode());

        var bytes = new byte[8];
        RandomNumberGenerator.Create().GetBytes(bytes);
        Say("random " + new Random().Next() + " " + BitConverter.ToUInt64(bytes, 0).ToString("x") + " " + Guid.NewGuid());
        Console.WriteLine("done");
    }
}
