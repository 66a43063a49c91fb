-- Writes a long eventlog: threads that hand a value round, allocate, and now and then log a message.
module Main (main) where

import Control.Concurrent (MVar, forkIO, newEmptyMVar, putMVar, takeMVar)
import Control.Monad (foldM, forM_, forever, when)
import Debug.Trace (traceEventIO)
import System.Environment (getArgs)

relay :: MVar [Int] -> Int -> IO (MVar [Int])
relay from stage = do
  to <- newEmptyMVar
  _ <- forkIO (forever (takeMVar from >>= \values -> putMVar to $! (stage : values)))
  pure to

main :: IO ()
main = do
  rounds <- read . head <$> getArgs
  first <- newEmptyMVar
  final <- foldM relay first [1 .. 8]
  forM_ [1 .. rounds :: Int] $ \number -> do
    putMVar first []
    values <- takeMVar final
    when (number `mod` 10 == 0) (traceEventIO ("round " ++ show (number + length values)))
