// No headers, so that any clang can compile it for any target.
void log(const char *);

struct Guard {
    const char *name;
    ~Guard() { log(name); }
};
struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
};
struct Named {
    virtual const char *name() const { return "none"; }
};
struct Square final : Named, virtual Shape {
    double side;
    explicit Square(double side) : side(side) {
        if (side < 0) throw side;
    }
    double area() const override { return side * side; }
};

template <class T, int N, class F> T fold(const T (&items)[N], F step) {
    T total{};
    for (const T &item : items) total = step(total, item);
    return total;
}

Guard outermost{"exit"};

double measure(double side, double (Shape::*method)() const) {
    static Square unit(1);
    Guard guard{"measured"};
    try {
        Shape *shape = new Square(side);
        double areas[] = {(shape->*method)(), unit.area()};
        delete shape;
        return fold(areas, [&](double a, double b) { return a + b * side; });
    } catch (double bad) {
        return bad;
    } catch (...) {
        throw;
    }
}
