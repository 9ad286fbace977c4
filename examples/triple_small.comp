#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    uint x = data[i];
    if (x < 10u)
        data[i] = x * 3u + 100u;
}
