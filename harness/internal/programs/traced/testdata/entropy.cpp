// Prints, and tells the sink, what a C++ program gets from the CPU itself.
#include <unistd.h>
#include <x86intrin.h>

#include <iostream>
#include <random>
#include <sstream>

#include "wire.h"

int main() {
	std::ostringstream text;
	std::random_device device; // libstdc++ uses rdseed or rdrand, if cpuid lists one
	text << "random_device " << device() << ' ' << device() << '\n';
	unsigned core;
	auto before = __rdtsc();
	usleep(100000);
	text << "rdtsc " << before << ' ' << __rdtscp(&core) - before;
	text << ' ' << core << '\n';
	MUST(write(dial_sink(), text.str().data(), text.str().size()) > 0);
	std::cout << text.str() << "done" << std::endl;
}
