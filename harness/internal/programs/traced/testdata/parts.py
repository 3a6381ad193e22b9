"""Tells the sink, over TCP, of all that may differ between two runs of a Python program."""
import asyncio
import os
import random
import signal
import socket
import subprocess
import threading
import time
import uuid

wire = socket.create_connection(("sink", 4000))
turns = []


def say(*words):
    wire.sendall((" ".join(map(str, words)) + "\n").encode())


def take_turns(name):
    for _ in range(5):
        time.sleep(0.01)
        sum(range(20000))  # holds the interpreter's lock, for which the others wait with a timeout
        turns.append(name)


async def timers():
    began = time.monotonic_ns()
    for _ in range(25):
        await asyncio.sleep(0.1)
    say("timer", (time.monotonic_ns() - began) // 1000)

    caught = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, caught.set)
    began = time.monotonic_ns()
    child = await asyncio.create_subprocess_shell("sleep 0.3; kill -USR1 $PPID; echo $$ at $(date +%s%N)", stdout=subprocess.PIPE)
    await caught.wait()
    say("signal", (time.monotonic_ns() - began) // 1000)
    say("child", (await child.communicate())[0].decode().strip())


threads = [threading.Thread(target=take_turns, args=name) for name in "abcd"]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
say("threads", "".join(turns))
asyncio.run(timers())
say("order", "".join(set("abcdefghijklmnop")), id(object()))
say("random", random.getrandbits(64), os.urandom(8).hex(), uuid.uuid4())
wire.close()
print("done")
