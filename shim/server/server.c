#include "shim/server/server.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

static bool ask(int channel, struct wire_message question, int descriptor)
{
    return wire_send(channel, &(struct wire_packet){ .message = question, .descriptor = descriptor });
}

/* For answers that bring no descriptor. */
static bool hear(int channel, struct wire_packet *answer)
{
    const bool heard = wire_receive(channel, answer);
    if (answer->descriptor >= 0)
        close(answer->descriptor);
    return heard;
}

static size_t next_piece(size_t done, size_t count)
{
    return count - done < WIRE_MOST_BYTES ? count - done : WIRE_MOST_BYTES;
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t count)
{
    const int channel = *(int *)context;
    for (size_t done = 0, piece; done < count; done += piece) {
        piece = next_piece(done, count);
        struct wire_packet answer = { .payload = (char *)bytes + done, .payload_bytes = piece };
        if (!ask(channel, (struct wire_message){ WIRE_READ, 0, address + done, piece }, -1) ||
            !hear(channel, &answer) || answer.payload_bytes != piece)
            return false;
    }
    return true;
}

static bool write_memory(void *context, uint64_t address, const void *bytes, size_t count)
{
    const int channel = *(int *)context;
    for (size_t done = 0, piece; done < count; done += piece) {
        piece = next_piece(done, count);
        const struct wire_packet contents = { .payload = (char *)bytes + done,
                                              .payload_bytes = piece,
                                              .descriptor = -1 };
        struct wire_packet answer = { 0 };
        if (!ask(channel, (struct wire_message){ WIRE_WRITE, 0, address + done, piece }, -1) ||
            !wire_send(channel, &contents) || !hear(channel, &answer) || answer.message.number != 0)
            return false;
    }
    return true;
}

static int give_descriptor(void *context, int ours)
{
    const int channel = *(int *)context;
    struct wire_packet answer = { 0 };
    const bool given = ask(channel, (struct wire_message){ .kind = WIRE_GIVE }, ours) && hear(channel, &answer);
    return given ? answer.message.number : -1;
}

static int take_descriptor(void *context, int theirs)
{
    const int channel = *(int *)context;
    struct wire_packet answer = { 0 };
    const bool taken = ask(channel, (struct wire_message){ .kind = WIRE_TAKE, .number = theirs }, -1) &&
                       wire_receive(channel, &answer);
    return taken ? answer.descriptor : -1;
}

static void end_call(int channel, int result, int descriptor)
{
    ask(channel, (struct wire_message){ .kind = WIRE_END, .number = result }, result == 0 ? descriptor : -1);
    close(channel);
}

/* Returns whether the call has ended. */
static bool try_ioctl(const struct shim_server *server, struct shim_open_call *call)
{
    const struct shim_caller caller = { .context = &call->channel,
                                        .read = read_memory,
                                        .write = write_memory,
                                        .give_descriptor = give_descriptor,
                                        .take_descriptor = take_descriptor };
    const int result =
        shim_ioctl(call->file, &caller, (uint32_t)call->request.number, call->request.address, &call->deadline_ns);
    call->signals = shim_kernel_signals(server->kernel);
    if (result != SHIM_MUST_WAIT)
        end_call(call->channel, result, -1);
    return result != SHIM_MUST_WAIT;
}

static void retry_waiting_calls(struct shim_server *server)
{
    for (uint32_t i = server->waiting.count; i-- > 0;) {
        struct shim_open_call *call = &server->waiting.items[i];
        const bool is_due = call->signals != shim_kernel_signals(server->kernel) || call->deadline_ns <= shim_now_ns();
        if (is_due && try_ioctl(server, call))
            *call = server->waiting.items[--server->waiting.count];
    }
}

static void disconnect(struct shim_server *server, uint32_t index)
{
    struct shim_connection *connection = &server->connections.items[index];
    for (uint32_t i = server->waiting.count; i-- > 0;) {
        struct shim_open_call *call = &server->waiting.items[i];
        if (call->file == connection->file) {
            end_call(call->channel, ENODEV, -1);
            *call = server->waiting.items[--server->waiting.count];
        }
    }
    shim_file_close(connection->file);
    close(connection->socket);
    *connection = server->connections.items[--server->connections.count];
}

/* What a program writes to the device by mistake brings no channel, and is dropped. */
static void serve(struct shim_server *server, uint32_t index)
{
    const struct shim_connection *connection = &server->connections.items[index];
    struct wire_packet packet = { 0 };
    if (!wire_receive(connection->socket, &packet)) {
        if (errno != EPROTO)
            disconnect(server, index);
    } else if (packet.descriptor >= 0 && packet.message.kind == WIRE_MAP) {
        int file = -1;
        const int result = shim_find_mapping(connection->file, packet.message.address, packet.message.bytes, &file);
        end_call(packet.descriptor, result, file);
    } else if (packet.descriptor >= 0) {
        struct shim_open_call call = { .channel = packet.descriptor,
                                       .file = connection->file,
                                       .request = packet.message };
        if (!try_ioctl(server, &call))
            LIST_PUSH(server->arena, &server->waiting, call);
    }
}

static void accept_program(struct shim_server *server, int listener)
{
    const int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0)
        return;
    const struct shim_connection connection = { .socket = socket, .file = shim_file_open(server->kernel) };
    if (connection.file)
        LIST_PUSH(server->arena, &server->connections, connection);
    else
        close(socket);
}

/* Until the first deadline, rounded up; -1 if there is none. */
static int milliseconds_to_wait(const struct shim_server *server)
{
    int64_t first_ns = INT64_MAX;
    for (uint32_t i = 0; i < server->waiting.count; i++)
        if (server->waiting.items[i].deadline_ns < first_ns)
            first_ns = server->waiting.items[i].deadline_ns;
    const int64_t milliseconds = (first_ns - shim_now_ns()) / 1000000 + 1;
    return milliseconds > INT_MAX ? -1 : milliseconds < 0 ? 0 : (int)milliseconds;
}

static void watch(struct shim_server *server, int descriptor)
{
    LIST_PUSH(server->arena, &server->watched, (struct pollfd){ .fd = descriptor, .events = POLLIN });
}

void shim_serve_next(struct shim_server *server, int descriptor)
{
    server->watched.count = 0;
    watch(server, descriptor);
    for (uint32_t i = 0; i < WIRE_NODE_COUNT; i++)
        watch(server, server->folder->listeners[i]);
    for (uint32_t i = 0; i < server->connections.count; i++)
        watch(server, server->connections.items[i].socket);
    poll(server->watched.items, server->watched.count, milliseconds_to_wait(server));
    const struct pollfd *listeners = server->watched.items + 1, *connections = listeners + WIRE_NODE_COUNT;
    if (server->watched.items[0].revents)
        return;

    /* Backwards, since a connection that closes is replaced by the last. A waiting call must see each signal before
     * another call can take it back. */
    for (uint32_t i = server->connections.count; i-- > 0;) {
        if (connections[i].revents) {
            serve(server, i);
            retry_waiting_calls(server);
        }
    }
    retry_waiting_calls(server);
    for (uint32_t i = 0; i < WIRE_NODE_COUNT; i++)
        if (listeners[i].revents)
            accept_program(server, server->folder->listeners[i]);
}

void shim_server_stop(struct shim_server *server)
{
    while (server->connections.count)
        disconnect(server, server->connections.count - 1);
}
