// A UDP socket to the sink, for C and C++.
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(holds) ((holds) ? (void)0 : (perror(#holds), exit(1)))

static int dial_sink(void) {
	static struct addrinfo hints, *found;
	hints.ai_family = AF_INET;
	hints.ai_socktype = SOCK_DGRAM;
	MUST(getaddrinfo("sink", "4000", &hints, &found) == 0);
	int wire = socket(AF_INET, SOCK_DGRAM, 0);
	MUST(connect(wire, found->ai_addr, found->ai_addrlen) == 0);
	return wire;
}
