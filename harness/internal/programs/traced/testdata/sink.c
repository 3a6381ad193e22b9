// Prints what arrives on port 4000, over UDP or from one TCP client at a time.
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(4000)};
	int udp = socket(AF_INET, SOCK_DGRAM, 0), tcp = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(udp, (void *)&address, sizeof address) || bind(tcp, (void *)&address, sizeof address) || listen(tcp, 1)) {
		perror("sink");
		return 1;
	}
	setbuf(stdout, NULL);
	puts("listening");
	struct pollfd from[] = {{udp, POLLIN}, {tcp, POLLIN}};
	while (poll(from, 2, -1) > 0) {
		char text[4096];
		int fd = from[from[0].revents ? 0 : 1].fd;
		if (fd == tcp) {
			from[1].fd = accept(tcp, NULL, NULL);
			continue;
		}
		ssize_t size = read(fd, text, sizeof text);
		if (size > 0) {
			fwrite(text, 1, size, stdout);
		} else if (fd != udp) {
			close(fd);
			from[1].fd = tcp;
		}
	}
	perror("poll");
	return 1;
}
