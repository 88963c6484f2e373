// Solvers that differentiate, written on the public interface alone.
export {};
