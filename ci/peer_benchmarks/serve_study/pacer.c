// A chat server on loopback that does nothing but send tokens on time, and notes when it did.
//
// Usage: pacer TTFT_MS TPOT_MS TOKENS REQUESTS [PEM]
// With a PEM file, of a certificate and its key, it speaks HTTPS.
// It prints its port; "busy" at the first request; and, once REQUESTS have ended, "idle" and a line
// for each: when it was read, and when its first and last tokens were sent, by CLOCK_MONOTONIC.
// A request for one token is a probe, which is answered at once and not counted. A reply's
// `prompt_tokens` is the number of its line, from 1000, so that no prompt looks cut short.

#define _GNU_SOURCE
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { kMostSockets = 16384, kLargestRequest = 1 << 16, kSendsAtOnce = 8 };

typedef struct {
  double read, first, last;
} Truth;

typedef struct {
  char* request;
  size_t size;
  int number, sent;
  double due;
} Stream;

/// All streams have the same pace, so each queue is in order of when its members are due.
typedef struct {
  int sockets[kMostSockets];
  unsigned head, tail;
} Queue;

static Stream streams[kMostSockets];
static Queue waiting, decoding;
static Truth* truths;
static SSL_CTX* tls;
static SSL* sessions[kMostSockets];
static double ttft, tpot;
static int tokens, requests, begun, ended, poller;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void say(int fd, const char* text) {
  if (tls == NULL) {
    send(fd, text, strlen(text), 0);
  } else if (sessions[fd] != NULL) {
    SSL_write(sessions[fd], text, (int)strlen(text));
  }
}

/// Gives -1 if there is nothing yet, as during a handshake, and 0 at the end.
static ssize_t hear(int fd, char* bytes, size_t room) {
  if (tls == NULL) {
    const ssize_t count = read(fd, bytes, room);
    return count < 0 ? 0 : count;
  }
  const int count = SSL_read(sessions[fd], bytes, (int)room);
  if (count > 0) return count;
  if (SSL_get_error(sessions[fd], count) == SSL_ERROR_WANT_READ) return -1;
  SSL_free(sessions[fd]);
  sessions[fd] = NULL;
  return 0;
}

static void say_event(int fd, const char* choices, const char* more, const char* after) {
  char event[512], chunk[600];
  const int size = snprintf(event, sizeof event,
                            "data: {\"id\":\"chatcmpl-0123456789abcdef\",\"object\":"
                            "\"chat.completion.chunk\",\"created\":1700000000,\"model\":\"paced\","
                            "\"choices\":[%s]%s}\n\n",
                            choices, more);
  snprintf(chunk, sizeof chunk, "%x\r\n%s\r\n%s", size, event, after);
  say(fd, chunk);
}

static void say_token(int fd, int is_last) {
  say_event(fd,
            is_last ? "{\"index\":0,\"delta\":{\"content\":\" word\"},\"finish_reason\":\"length\"}"
                    : "{\"index\":0,\"delta\":{\"content\":\" word\"},\"finish_reason\":null}",
            "", "");
}

static void say_end(int fd, int number, int count) {
  char usage[128];
  snprintf(usage, sizeof usage,
           ",\"usage\":{\"prompt_tokens\":%d,\"completion_tokens\":%d,\"total_tokens\":%d}", number,
           count, number + count);
  say_event(fd, "", usage, "e\r\ndata: [DONE]\n\n\r\n0\r\n\r\n");
}

static void answer(int fd, double at) {
  Stream* stream = &streams[fd];
  if (strncmp(stream->request, "POST", 4) != 0) {
    say(fd,
        "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 25\r\n\r\n"
        "{\"data\":[{\"id\":\"paced\"}]}");
    return;
  }
  say(fd,
      "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
  if (strstr(stream->request, "\"max_tokens\":1,") != NULL || begun == requests) {
    say_token(fd, 1);
    say_end(fd, 1, 1);
    return;
  }
  if (begun == 0) puts("busy");
  fflush(stdout);
  truths[begun].read = at;
  *stream = (Stream){.request = stream->request, .number = begun++, .due = at + ttft};
  waiting.sockets[waiting.tail++ % kMostSockets] = fd;
}

static void receive(int fd) {
  Stream* stream = &streams[fd];
  if (stream->request == NULL) stream->request = malloc(kLargestRequest);
  const ssize_t count =
      hear(fd, stream->request + stream->size, kLargestRequest - 1 - stream->size);
  const double at = now();
  if (count < 0) return;
  if (count == 0) {
    stream->size = 0;
    close(fd);
    return;
  }
  stream->request[stream->size += (size_t)count] = '\0';
  const char* body = strstr(stream->request, "\r\n\r\n");
  const char* length = strcasestr(stream->request, "Content-Length:");
  if (body == NULL || strlen(body + 4) < (length == NULL ? 0 : strtoul(length + 15, NULL, 10)))
    return;
  answer(fd, at);
  stream->size = 0;
}

static double next_due(const Queue* queue) {
  return queue->head == queue->tail ? 1e18
                                    : streams[queue->sockets[queue->head % kMostSockets]].due;
}

static void send_next(Queue* queue) {
  const int fd = queue->sockets[queue->head++ % kMostSockets];
  Stream* stream = &streams[fd];
  Truth* truth = &truths[stream->number];
  truth->last = now();
  if (stream->sent++ == 0) truth->first = truth->last;
  say_token(fd, stream->sent == tokens);
  if (stream->sent < tokens) {
    stream->due += tpot;
    decoding.sockets[decoding.tail++ % kMostSockets] = fd;
    return;
  }
  say_end(fd, 1000 + stream->number, tokens);
  if (++ended < requests) return;
  puts("idle");
  for (int i = 0; i < requests; ++i)
    printf("%.7f %.7f %.7f\n", truths[i].read, truths[i].first, truths[i].last);
  fflush(stdout);
}

static void watch(int fd) {
  const int on = 1;
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
  if (fd >= kMostSockets || epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) != 0) exit(1);
}

static void welcome(int fd) {
  watch(fd);
  if (tls == NULL) return;
  fcntl(fd, F_SETFL, O_NONBLOCK);
  sessions[fd] = SSL_new(tls);
  SSL_set_fd(sessions[fd], fd);
  SSL_set_accept_state(sessions[fd]);
}

int main(int argc, char** argv) {
  if (argc != 5 && argc != 6) return 2;
  signal(SIGPIPE, SIG_IGN);
  if (argc == 6) {
    tls = SSL_CTX_new(TLS_server_method());
    if (SSL_CTX_use_certificate_chain_file(tls, argv[5]) != 1 ||
        SSL_CTX_use_PrivateKey_file(tls, argv[5], SSL_FILETYPE_PEM) != 1)
      return 1;
  }
  ttft = atof(argv[1]) / 1000;
  tpot = atof(argv[2]) / 1000;
  tokens = atoi(argv[3]);
  requests = atoi(argv[4]);
  truths = calloc((size_t)requests, sizeof *truths);
  prctl(PR_SET_TIMERSLACK, 1000);
  poller = epoll_create1(0);
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t size = sizeof address;
  if (bind(listener, (struct sockaddr*)&address, size) != 0 || listen(listener, 4096) != 0)
    return 1;
  getsockname(listener, (struct sockaddr*)&address, &size);
  watch(listener);
  printf("%d\n", ntohs(address.sin_port));
  fflush(stdout);

  while (1) {
    Queue* queue = NULL;
    double wait = 0;
    // It reads between every few tokens, so that a request is noted when it comes.
    for (int i = 0; i < kSendsAtOnce && wait <= 0; ++i) {
      queue = next_due(&waiting) < next_due(&decoding) ? &waiting : &decoding;
      if ((wait = next_due(queue) - now()) <= 0) send_next(queue);
    }
    const struct timespec patience = {.tv_nsec =
                                          wait <= 0 ? 0 : (long)((wait < 0.5 ? wait : 0.5) * 1e9)};
    struct epoll_event events[64];
    const int count = epoll_pwait2(poller, events, 64, &patience, NULL);
    for (int i = 0; i < count; ++i) {
      if (events[i].data.fd != listener) {
        receive(events[i].data.fd);
        continue;
      }
      for (int fd; (fd = accept(listener, NULL, NULL)) >= 0;) welcome(fd);
    }
  }
}
