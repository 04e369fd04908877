package dev.lichen;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Bytes outside Java's heap: a copy, or a direct buffer that this keeps alive. A copy is not itself
 * a direct buffer, since only a collection would free that.
 */
final class Block implements AutoCloseable {
    private static final int CHUNK_BYTES = 1 << 16;

    private ByteBuffer borrowed;
    private long address;
    private long size;
    private long capacity;

    static Block copyOf(Object array, long bytes) {
        Block block = new Block();
        block.resize(bytes);
        Native.write(array, block.address, bytes);
        return block;
    }

    /** Of the buffer's remaining bytes, whose position stays as it is. */
    static Block of(ByteBuffer buffer) {
        if (!buffer.isDirect()) {
            return copyOfHeap(buffer.duplicate());
        }
        Block block = new Block();
        block.borrowed = buffer;
        block.address = Buffers.address(buffer, 1);
        block.size = buffer.remaining();
        return block;
    }

    static Block read(InputStream stream) throws IOException {
        Block block = new Block();
        try {
            byte[] chunk = new byte[CHUNK_BYTES];
            int count;
            while ((count = stream.read(chunk)) >= 0) {
                block.append(chunk, Math.min(count, chunk.length));
            }
            block.setCapacity(block.size);
            return block;
        } catch (Throwable failure) {
            block.close();
            throw failure;
        }
    }

    long address() {
        return address;
    }

    long size() {
        return size;
    }

    /** What is allocated, which for a direct buffer is nothing. */
    long capacity() {
        return capacity;
    }

    /** Keeps the content, but may move it. */
    void resize(long bytes) {
        if (bytes > capacity || address == 0) {
            setCapacity(bytes);
        }
        size = bytes;
    }

    @Override
    public void close() {
        if (borrowed == null && address != 0) {
            Request.to("free block").integer(address).send();
        }
        borrowed = null;
        address = 0;
        size = 0;
        capacity = 0;
    }

    private static Block copyOfHeap(ByteBuffer buffer) {
        Block block = new Block();
        block.setCapacity(buffer.remaining());
        byte[] chunk = new byte[CHUNK_BYTES];
        while (buffer.hasRemaining()) {
            int count = Math.min(buffer.remaining(), chunk.length);
            buffer.get(chunk, 0, count);
            block.append(chunk, count);
        }
        return block;
    }

    private void append(byte[] chunk, int count) {
        if (size + count > capacity) {
            setCapacity(size + size / 2 + count);
        }
        Native.write(chunk, address + size, count);
        size += count;
    }

    private void setCapacity(long bytes) {
        Request request = Request.to("resize block").integer(address).integer(Math.max(bytes, 1));
        address = request.send().integer();
        capacity = bytes;
    }
}
